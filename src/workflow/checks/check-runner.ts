// Chooses where checks run: in the project, or in a copy that leaves out the person's uncommitted work.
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

function sizeAndMtime(path: string): string | undefined {
  const stats = statOf(path);
  return stats?.isFile() ? `${stats.size} ${stats.mtimeMs}` : undefined;
}

/**
 * A check may rewrite files in the copy, as `eslint --fix` does. The returned function copies those changes back to the
 * project, as if the check had run there. It skips a file that has also changed in the project in the meantime.
 */
function watchForRewrites(root: string, copy: string, paths: string[]): () => void {
  const stamps = paths.map((path) => {
    const [from, to] = [join(copy, path), join(root, path)];
    return { from, to, copied: sizeAndMtime(from), original: sizeAndMtime(to) };
  });
  return () => {
    for (const { from, to, copied, original } of stamps) {
      const now = sizeAndMtime(from);
      if (!now || now === copied || !original || sizeAndMtime(to) !== original) continue;
      if (!readFileSync(from).equals(readFileSync(to))) copyFileSync(from, to);
    }
  };
}

/** Calls `work` with a runner for this version. It runs in the project, or in a copy if changes are excluded. */
export function withCheckRunner<T>(
  project: Project,
  version: CodeVersion,
  work: (runner: CheckRunner) => Promise<T>,
): Promise<T> {
  const { exclusion } = version;
  if (!exclusion) return work((commands, options) => runCheckCommands(project, commands, options));
  return withIsolatedCopy(project, exclusion, (copy) => {
    const excluded = new Set(exclusion.excluded);
    const included = [...version.files.keys()].filter((path) => !excluded.has(path));
    const copyBackRewrites = watchForRewrites(project.root, copy.root, included);
    let notice = `Checking a copy without the person's uncommitted changes to ${sample(exclusion.excluded)}.\n`;
    return work(async (commands, options) => {
      options.onOutput?.(notice);
      notice = '';
      // Show the project's paths, so that the agent fixes those files and not the copy's.
      const onOutput = (text: string) => options.onOutput?.(text.replaceAll(copy.root, project.root));
      return runCheckCommands(project, commands, { ...options, onOutput, copy }).finally(copyBackRewrites);
    });
  });
}
