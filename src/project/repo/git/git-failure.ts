import { join } from 'node:path';
import { Refused } from '../../../shared/errors.ts';
import { formatProblem, type Problem, run } from '../../../shared/problem.ts';
import { shellJoin } from '../../../shared/text.ts';
import { findWorktree } from '../find-worktree.ts';

/** Git failed or timed out, so no gate that depends on it can decide. */
export class GitFailure extends Refused implements Problem {
  constructor(
    readonly problem: string,
    readonly next: string,
  ) {
    super(formatProblem({ problem, next }));
  }
}

const TRUST = ['git', 'config', '--global', '--add', 'safe.directory'];

type Fix = (worktree: { root: string; gitDir: string }) => string;

/** Matched against git's English messages. In another language, git's message is shown with general advice. */
const FIXES: [RegExp, Fix][] = [
  [
    /dubious ownership/,
    ({ root }) => `ask the person whether they trust this repository, and if so ${run(...TRUST, root)}`,
  ],
  [
    /index file (smaller|corrupt)|bad index file|index uses .* extension|unknown index entry/,
    ({ root, gitDir }) => {
      const aside = shellJoin('mv', join(gitDir, 'index'), join(gitDir, 'index.broken'));
      const rebuild = shellJoin('git', '-C', root, 'read-tree', 'HEAD');
      return `run \`${aside} && ${rebuild}\`, which keeps every file as it is, and stage again what was staged`;
    },
  ],
  [
    /not a git repository/,
    ({ gitDir }) =>
      `look at ${join(gitDir, 'HEAD')}, which should be one line such as \`ref: refs/heads/main\`. ` +
      `The last lines of ${join(gitDir, 'logs', 'HEAD')} name the branch`,
  ],
  [/bad config line|bad \w+ config value/, () => 'fix that setting in the file, then try again'],
  [/\.lock': File exists/, () => 'wait for the other git process or, if none is running, delete that lock file'],
];

export function explainGitFailure(verb: string | undefined, dir: string, stderr: string): GitFailure {
  const worktree = findWorktree(dir);
  const fix = worktree && FIXES.find(([pattern]) => pattern.test(stderr))?.[1](worktree);
  // Drops git's own advice, which follows the `fatal:` line, when strut has a fix to offer.
  const cause = fix ? (/^.*?^fatal:[^\n]*/ms.exec(stderr)?.[0] ?? stderr) : stderr;
  const problem = `git ${verb} failed in ${dir}: ${cause.replace(/\.?$/, '.')}`;
  return new GitFailure(problem, fix ?? 'fix that cause or show it to the person, then try again');
}
