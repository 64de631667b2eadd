// The GitHub and GitLab command lines: opening, merging and checking out pull requests.

import { getOwnProperty } from '../../shared/own-property.ts';
import { underNames } from '../collections.ts';
import { parseProgramArgs } from '../parse-args.ts';
import { isKnown, type ProgramHandler } from '../program-call.ts';
import { GitCall, type GitSubcommand } from './git/git-call.ts';

const CREATE_WITH_VALUE = '-t --title -R --repo -a --assignee -l --label -m --milestone -H --head --reviewer';

const create =
  (withValue: string): GitSubcommand =>
  (cli) => {
    const options = cli.options({ withValue: `${CREATE_WITH_VALUE} ${withValue}` });
    if (!options.has('--dry-run')) cli.emit({ kind: 'open-pr', title: options.value('-t --title') });
  };

const merge =
  (withValue: string): GitSubcommand =>
  (cli) => {
    const options = cli.options({ withValue: `-R --repo ${withValue}` });
    const [selector = ''] = options.operands;
    const isBranch = isKnown(selector) && !/^(#?\d*|https?:.*)$/.test(selector);
    if (!options.has('--disable-auto'))
      cli.emit({ kind: 'merge', revision: isBranch ? selector : undefined, into: 'default' });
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
    cli.emit({ kind: 'open-pr', title: fields.find((field) => field.startsWith('title='))?.slice('title='.length) });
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
  ...underNames('create new', create('-b --body -F --body-file -B --base -p --project -r -T --template --recover')),
  merge: merge('-b --body -F --body-file -t --subject -A --author-email --match-head-commit'),
  checkout,
});

export const glab = withSubcommands('mr', {
  ...underNames('create new', create('-d --description -b --target-branch -s --source-branch -i --related-issue')),
  ...underNames('merge accept', merge('-m --message --sha --squash-message')),
  checkout,
});
