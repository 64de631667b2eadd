// Checks that must not see the person's uncommitted work run in a copy without it.
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../project/project.ts';
import { statOf } from '../../shared/files.ts';
import { sample } from '../../shared/text.ts';
import type { CommandRun } from './check-run-store.ts';
import type { CodeVersion } from './code-version.ts';
import { withIsolatedCopy } from './copy/isolated-copy.ts';
import type { CheckCommand } from './find-commands.ts';
import { type CheckCommandOptions, runCheckCommands } from './run-commands.ts';

/** Runs commands on one version of the code. */
export type CheckRunner = (commands: CheckCommand[], options: CheckCommandOptions) => Promise<CommandRun[]>;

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
export function withCheckRunner<T>(
  project: Project,
  version: CodeVersion,
  work: (runner: CheckRunner) => Promise<T>,
): Promise<T> {
  const { exclusion } = version;
  if (!exclusion) return work((commands, options) => runCheckCommands(project, commands, options));
  return withIsolatedCopy(project, exclusion, (copy) => {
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
      return runCheckCommands(project, commands, { ...options, onOutput, copy }).finally(carryRewrites);
    });
  });
}
