import type { HazardEffect } from '../../src/effects/effect.ts';
import { refuse } from '../../src/engine/gate.ts';
import { type Problem, run } from '../../src/shared/problem.ts';
import { sample } from '../../src/shared/text.ts';

const STASH_ALL = `${run('git', 'stash', 'push', '--include-untracked')}, which keeps a copy`;

/** What a hazardous command would do, as a sentence, and the safer way, to follow "Next: ". `lost` are its files, if known. */
export function describeHazard({ hazard }: HazardEffect, lost?: string[]): Problem {
  const changes = `uncommitted changes${lost?.length ? ` in ${sample(lost)}` : ''}`;
  switch (hazard.name) {
    case 'restore-files': {
      const stash = run('git', 'stash', 'push', '--', ...hazard.files);
      const problem = `This throws away the uncommitted changes in ${sample(lost ?? hazard.files) || 'these files'}.`;
      const how = hazard.revision ? 'keeps a copy, then run this again' : 'does the same and keeps a copy';
      return refuse(problem, `${stash}, which ${how}. Or name each file`);
    }
    case 'empty-variable':
      return refuse(
        `If $${hazard.variable} is empty, this deletes recursively in another folder than the one that it means.`,
        `write \`\${${hazard.variable}:?}\` in its place, which stops the command if it is empty`,
      );
    case 'forced-switch':
      return refuse(`A forced switch throws away ${changes}.`, STASH_ALL);
    case 'hard-reset': {
      const keep = run('git', 'reset', '--keep', hazard.revision ?? 'REVISION');
      if (lost?.length === 0)
        return refuse(
          'A hard reset may take commits off the branch.',
          `${keep}, if they are meant to go. It never loses an edit`,
        );
      return refuse(`A hard reset throws away ${changes}.`, hazard.revision ? `${STASH_ALL}, then ${keep}` : STASH_ALL);
    }
    case 'forced-removal':
      return refuse(`A forced removal throws away ${changes}.`, 'run it without `--force`');
    case 'remove-worktree':
      return refuse(
        `Removing a worktree throws away its ${changes}.`,
        'run it without `--force`, or spell out its path',
      );
    case 'forced-clean':
      return refuse(
        `A forced clean deletes ${sample(lost ?? []) || 'files'}, of which git has no copy.`,
        `${STASH_ALL}, or name each file that you made`,
      );
    case 'overwrite-worktree':
      return refuse(`This overwrites ${changes}.`, STASH_ALL);
    case 'overwrite-submodules':
      return refuse(
        'This throws away uncommitted changes in submodules.',
        'run it without `--force` or `--recurse-submodules`, after `git submodule foreach git stash` if changes are in the way',
      );
    case 'drop-stash':
      return refuse(
        'This deletes stashed work for good.',
        `leave the stash as it is, or ${run('git', 'stash', 'pop')} to take the work back`,
      );
    case 'force-push':
      return refuse(
        "A force push can overwrite other people's commits.",
        'push with `--force-with-lease` instead, which stops if the remote has moved',
      );
    case 'skip-hooks':
      return refuse("This skips the repository's git hooks.", 'run it with the hooks on, and fix what they report');
    case 'disable-hooks':
      return refuse("This switches the repository's git hooks off.", 'leave them on, and fix what they report');
  }
}
