// The GitHub and GitLab command lines: opening, readying, merging and checking out pull requests.

import { getOwnProperty } from '../../shared/own-property.ts';
import { underNames } from '../collections.ts';
import { type ParsedArgs, parseProgramArgs } from '../parse-args.ts';
import { isKnown, type ProgramHandler } from '../program-call.ts';
import { GitCall, type GitSubcommand } from './git/git-call.ts';

const CREATE_WITH_VALUE = '-t --title -R --repo -a --assignee -l --label -m --milestone -H --head --reviewer';

/** GitLab takes a title that starts like this as the mark of a draft. */
const DRAFT_TITLE = /^\s*(draft:|\[draft\]|\(draft\))/i;

/** Both programs let a flag be switched off again, as in `--draft=false`. */
function isSet({ entries }: ParsedArgs, names: string): boolean {
  const last = entries.findLast(([name]) => names.split(' ').includes(name));
  return last !== undefined && /^(1|t|true)$/i.test(last[1] ?? 'true');
}

/** A fork's branch is given as `owner:name`. */
const branchNamed = (word = ''): string | undefined => (isKnown(word) && word.replace(/^[^:]*:/, '')) || undefined;

/** A pull request is selected by its branch, its number or its URL. */
const selectedBranch = ({ operands: [selector = ''] }: ParsedArgs): string | undefined =>
  /^(#?\d*|https?:.*)$/.test(selector) ? undefined : branchNamed(selector);

const create =
  (withValue: string, headOption: string, isDraft: (options: ParsedArgs) => boolean): GitSubcommand =>
  (cli) => {
    const options = cli.options({ withValue: `${CREATE_WITH_VALUE} ${withValue}` });
    if (isSet(options, '--dry-run')) return;
    const [title, head] = [options.value('-t --title'), branchNamed(options.value(headOption))];
    cli.emit({ kind: 'open-pr', title, head, draft: isDraft(options) || undefined });
  };

const ready: GitSubcommand = (cli) => {
  const options = cli.options({ withValue: '-R --repo' });
  if (!isSet(options, '--undo')) cli.emit({ kind: 'ready-pr', head: selectedBranch(options) });
};

const update: GitSubcommand = (cli) => {
  const withValue = `${CREATE_WITH_VALUE} -d --description -u --unlabel --target-branch`;
  const options = cli.options({ withValue });
  if (isSet(options, '-r --ready')) cli.emit({ kind: 'ready-pr', head: selectedBranch(options) });
};

const merge =
  (withValue: string): GitSubcommand =>
  (cli) => {
    const options = cli.options({ withValue: `-R --repo ${withValue}` });
    if (!options.has('--disable-auto')) cli.emit({ kind: 'merge', revision: selectedBranch(options), into: 'default' });
  };

const checkout: GitSubcommand = (cli) => {
  const [selector = ''] = cli.options({ withValue: '-b --branch -R --repo' }).operands;
  const branch = isKnown(selector) && !/^\d*$/.test(selector) ? selector : 'pull-request';
  cli.emit({ kind: 'switch', branch, tracks: true });
};

const api: GitSubcommand = (cli) => {
  const options = cli.options({
    withValue: '-X --method -f --raw-field -F --field -H --header -q --jq -t --template --input --hostname',
  });
  const fields = options.values('-f --raw-field -F --field');
  const method =
    options.value('-X --method')?.toUpperCase() ?? (fields.length || options.has('--input') ? 'POST' : 'GET');
  const [endpoint = ''] = options.operands;
  if (method === 'GET') return;
  const mergesByGraphql = fields.some((field) => /\bmergePullRequest\b/.test(field));
  if (mergesByGraphql || /\/(pulls|merge_requests)\/[^/]+\/merge$/.test(endpoint)) {
    cli.emit({ kind: 'merge', into: 'default' });
  } else if (/\/(pulls|merge_requests)$/.test(endpoint)) {
    const field = (name: string) => fields.findLast((it) => it.startsWith(`${name}=`))?.slice(name.length + 1);
    const [title, head] = [field('title'), branchNamed(field('head') ?? field('source_branch'))];
    const isDraft = endpoint.endsWith('/pulls') ? field('draft') === 'true' : DRAFT_TITLE.test(title ?? '');
    cli.emit({ kind: 'open-pr', title, head, draft: isDraft || undefined });
  } else if (fields.some((field) => /\bmarkPullRequestReadyForReview\b/.test(field))) {
    cli.emit({ kind: 'ready-pr' });
  }
};

const withSubcommands =
  (requestNoun: string, table: Record<string, GitSubcommand>): ProgramHandler =>
  (call) => {
    if (call.args.includes('--help')) return;
    // `-R OWNER/REPO` may come before the subcommand's words, or between them.
    const skipRepoOption = (args: string[]) =>
      parseProgramArgs(args, { withValue: '-R --repo', stopAtOperand: true }).operands;
    const [noun, ...rest] = skipRepoOption(call.args);
    const [verb = '', ...args] = skipRepoOption(rest);
    if (noun === 'api') return api(new GitCall(call, call.locate('.'), rest));
    if (noun === requestNoun) return getOwnProperty(table, verb)?.(new GitCall(call, call.locate('.'), args));
  };

export const gh = withSubcommands('pr', {
  ...underNames(
    'create new',
    create('-b --body -F --body-file -B --base -p --project -r -T --template --recover', '-H --head', (options) =>
      isSet(options, '-d --draft'),
    ),
  ),
  ready,
  merge: merge('-b --body -F --body-file -t --subject -A --author-email --match-head-commit'),
  checkout,
});

export const glab = withSubcommands('mr', {
  ...underNames(
    'create new',
    create(
      '-d --description -b --target-branch -s --source-branch -i --related-issue',
      '-s --source-branch',
      (options) => isSet(options, '--draft --wip') || DRAFT_TITLE.test(options.value('-t --title') ?? ''),
    ),
  ),
  update,
  ...underNames('merge accept', merge('-m --message --sha --squash-message')),
  checkout,
});
