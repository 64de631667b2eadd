// Checks that must not see the person's uncommitted work run in a copy without it.
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../base/files.ts';
import { sample } from '../base/text.ts';
import type { Project } from '../project/project.ts';
import type { CodeVersion } from './code-version.ts';
import type { CheckCommand } from './commands.ts';
import { inIsolatedCopy } from './copy/isolated-copy.ts';
import type { CommandRun } from './evidence.ts';
import { type RunOptions, runCommands } from './run.ts';

/** Runs commands on one version of the code. */
export type Runner = (commands: CheckCommand[], options: RunOptions) => Promise<CommandRun[]>;

function stampOf(path: string): string | undefined {
  const stats = statOf(path);
  return stats?.isFile() ? `${stats.size} ${stats.mtimeMs}` : undefined;
}

/**
 * A check that rewrites code, as `eslint --fix` does, has passed other code than the project's. The function that this
 * returns brings such changes over, as if the check had run in place. A file that was saved meanwhile stays as saved.
 */
function rewriteCarrier(root: string, copy: string, paths: string[]): () => void {
  const stamps = paths.map((path) => {
    const [from, to] = [join(copy, path), join(root, path)];
    return { from, to, copied: stampOf(from), original: stampOf(to) };
  });
  return () => {
    for (const { from, to, copied, original } of stamps) {
      const now = stampOf(from);
      if (!now || now === copied || !original || stampOf(to) !== original) continue;
      if (!readFileSync(from).equals(readFileSync(to))) copyFileSync(from, to);
    }
  };
}

/** Gives `work` a way to run commands on this version: in place, unless the disk also holds excluded changes. */
export function withRunner<T>(
  project: Project,
  version: CodeVersion,
  work: (runner: Runner) => Promise<T>,
): Promise<T> {
  const { exclusion } = version;
  if (!exclusion) return work((commands, options) => runCommands(project, commands, options));
  return inIsolatedCopy(project, exclusion, (copy) => {
    const excluded = new Set(exclusion.excluded);
    const carryRewrites = rewriteCarrier(
      project.root,
      copy.root,
      [...version.files.keys()].filter((path) => !excluded.has(path)),
    );
    let notice = `Checking a copy without the person's uncommitted changes to ${sample(exclusion.excluded)}.\n`;
    return work(async (commands, options) => {
      options.onOutput?.(notice);
      notice = '';
      // The agent is to mend the project's files, not the copy's.
      const onOutput = (text: string) => options.onOutput?.(text.replaceAll(copy.root, project.root));
      return runCommands(project, commands, { ...options, onOutput, copy }).finally(carryRewrites);
    });
  });
}
