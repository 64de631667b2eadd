import { join } from 'node:path';
import { Refused } from '../../../shared/errors.ts';
import { formatProblem, type Problem, run } from '../../../shared/problem.ts';
import { shellJoin } from '../../../shared/text.ts';
import { findWorktree } from '../find-worktree.ts';

/** Git gave no answer, so nothing that rests on one can be judged. */
export class GitFailure extends Refused implements Problem {
  constructor(
    readonly problem: string,
    readonly next: string,
  ) {
    super(formatProblem({ problem, next }));
  }
}

const TRUST = ['git', 'config', '--global', '--add', 'safe.directory'];

type Mend = (place: { root: string; gitDir: string }) => string;

/** By what git says in English. In another language its own words still show. */
const MENDS: [RegExp, Mend][] = [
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
  [/bad config line|bad \w+ config value/, () => 'mend that setting in the file, then try again'],
  [/\.lock': File exists/, () => 'wait for the other git process or, if none is running, delete that lock file'],
];

export function explainGitFailure(verb: string | undefined, dir: string, said: string): GitFailure {
  const place = findWorktree(dir);
  const mend = place && MENDS.find(([sign]) => sign.test(said))?.[1](place);
  // What follows the line that names the cause is git's own advice.
  const cause = mend ? (/^.*?^fatal:[^\n]*/ms.exec(said)?.[0] ?? said) : said;
  const problem = `git ${verb} failed in ${dir}: ${cause.replace(/\.?$/, '.')}`;
  return new GitFailure(problem, mend ?? 'mend that cause or show it to the person, then try again');
}
