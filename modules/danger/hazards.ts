import type { HazardEffect } from '../../src/effects/effect.ts';
import { run } from '../../src/shared/problem.ts';

const STASH_ALL = `${run('git', 'stash', 'push', '--include-untracked')}, which keeps a copy`;

/** What a hazardous command would do, as a sentence, and the safer way, to follow "Next: ". */
export function describeHazard({ hazard }: HazardEffect): { problem: string; next: string } {
  switch (hazard.name) {
    case 'restore-files': {
      const stash = run('git', 'stash', 'push', '--', ...hazard.files);
      return {
        problem: `This throws away the uncommitted changes in ${hazard.files.join(', ') || 'these files'}.`,
        next: hazard.revision
          ? `${stash}, which keeps a copy, then write the output of \`git show ${hazard.revision}:PATH\` to each file`
          : `${stash}, which does the same and keeps a copy`,
      };
    }
    case 'forced-switch':
      return { problem: 'A forced switch throws away uncommitted changes.', next: STASH_ALL };
    case 'hard-reset':
      return {
        problem: 'A hard reset throws away uncommitted changes.',
        next: hazard.revision ? `${STASH_ALL}, then \`git reset --keep ${hazard.revision}\`` : STASH_ALL,
      };
    case 'forced-clean':
      return {
        problem: 'A forced clean deletes files that git has no copy of.',
        next: `${STASH_ALL}, or delete just the files that you made`,
      };
    case 'overwrite-worktree':
      return { problem: 'This overwrites uncommitted changes.', next: STASH_ALL };
    case 'overwrite-submodules':
      return {
        problem: 'This throws away uncommitted changes in submodules.',
        next: 'run it without `--force`, after `git submodule foreach git stash` if changes are in the way',
      };
    case 'drop-stash':
      return {
        problem: 'This deletes stashed work for good.',
        next: `leave the stash as it is, or ${run('git', 'stash', 'pop')} to take the work back`,
      };
    case 'force-push':
      return {
        problem: "A force push can overwrite other people's commits.",
        next: 'push with `--force-with-lease` instead, which stops if the remote has moved',
      };
    case 'skip-hooks':
      return {
        problem: "This skips the repository's git hooks.",
        next: 'run it with the hooks on, and fix what they report',
      };
    case 'disable-hooks':
      return {
        problem: "This switches the repository's git hooks off.",
        next: 'leave them on, and fix what they report',
      };
  }
}
