import type { HazardEffect } from '../../src/effects/effect.ts';
import { refuse } from '../../src/engine/gate.ts';
import { type Problem, run } from '../../src/shared/problem.ts';

const STASH_ALL = `${run('git', 'stash', 'push', '--include-untracked')}, which keeps a copy`;

/** What a hazardous command would do, as a sentence, and the safer way, to follow "Next: ". */
export function describeHazard({ hazard }: HazardEffect): Problem {
  switch (hazard.name) {
    case 'restore-files': {
      const stash = run('git', 'stash', 'push', '--', ...hazard.files);
      const problem = `This throws away the uncommitted changes in ${hazard.files.join(', ') || 'these files'}.`;
      const then = `then write the output of \`git show ${hazard.revision}:PATH\` to each file`;
      if (hazard.revision) return refuse(problem, `${stash}, which keeps a copy, ${then}`);
      return refuse(problem, `${stash}, which does the same and keeps a copy`);
    }
    case 'empty-variable':
      return refuse(
        `If $${hazard.variable} is empty, this deletes recursively in another folder than the one that it means.`,
        `write \`\${${hazard.variable}:?}\` in its place, which stops the command if it is empty`,
      );
    case 'forced-switch':
      return refuse('A forced switch throws away uncommitted changes.', STASH_ALL);
    case 'hard-reset':
      return refuse(
        'A hard reset throws away uncommitted changes.',
        hazard.revision ? `${STASH_ALL}, then \`git reset --keep ${hazard.revision}\`` : STASH_ALL,
      );
    case 'forced-clean':
      return refuse(
        'A forced clean deletes files that git has no copy of.',
        `${STASH_ALL}, or delete just the files that you made`,
      );
    case 'overwrite-worktree':
      return refuse('This overwrites uncommitted changes.', STASH_ALL);
    case 'overwrite-submodules':
      return refuse(
        'This throws away uncommitted changes in submodules.',
        'run it without `--force`, after `git submodule foreach git stash` if changes are in the way',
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
