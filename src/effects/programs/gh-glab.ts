// gh and glab.

import { parseProgramArgs } from '../parse-args.ts';
import { isKnown, type ProgramHandler } from '../program-call.ts';
import { GitCall, type GitSubcommand } from './git/git-call.ts';

const create =
  (valued: string): GitSubcommand =>
  (forge) => {
    const options = forge.options({ valued: `-t --title -R --repo -a --assignee -l --label -m --milestone ${valued}` });
    if (!options.has('--dry-run')) forge.emit({ kind: 'open-pr', title: options.value('-t --title') });
  };

const merge =
  (valued: string): GitSubcommand =>
  (forge) => {
    const options = forge.options({ valued: `-R --repo ${valued}` });
    const [selector = ''] = options.operands;
    const isBranch = isKnown(selector) && !/^(#?\d*|https?:.*)$/.test(selector);
    if (!options.has('--disable-auto'))
      forge.emit({ kind: 'merge', revision: isBranch ? selector : undefined, into: 'default' });
  };

const checkout: GitSubcommand = (forge) => {
  const [selector = ''] = forge.options({ valued: '-b --branch -R --repo' }).operands;
  forge.emit({
    kind: 'switch',
    branch: isKnown(selector) && !/^\d*$/.test(selector) ? selector : 'pull-request',
    tracks: true,
  });
};

const api: GitSubcommand = (forge) => {
  const options = forge.options({
    valued: '-X --method -f --raw-field -F --field -H --header -q --jq -t --template --input --hostname',
  });
  const fields = options.values('-f --raw-field -F --field');
  const method =
    options.value('-X --method')?.toUpperCase() ?? (fields.length || options.has('--input') ? 'POST' : 'GET');
  const [endpoint = ''] = options.operands;
  if (method === 'GET') return;
  if (
    /\/(pulls|merge_requests)\/[^/]+\/merge$/.test(endpoint) ||
    fields.some((field) => /\bmergePullRequest\b/.test(field))
  ) {
    forge.emit({ kind: 'merge', into: 'default' });
  } else if (/\/(pulls|merge_requests)$/.test(endpoint)) {
    forge.emit({ kind: 'open-pr', title: fields.find((field) => field.startsWith('title='))?.slice('title='.length) });
  }
};

const ghCreate = create(
  '-b --body -F --body-file -B --base -H --head -p --project -r --reviewer -T --template --recover',
);
const glabCreate = create(
  '-d --description -b --target-branch -s --source-branch -H --head -i --related-issue --reviewer',
);
const glabMerge = merge('-m --message --sha --squash-message');

const forge =
  (table: Record<string, GitSubcommand>): ProgramHandler =>
  (call) => {
    if (call.args.includes('--help')) return;
    // `-R OWNER/REPO` may come before the subcommand's words, or between them.
    const leading = (args: string[]) => parseProgramArgs(args, { valued: '-R --repo', stopAtOperand: true }).operands;
    const [noun, ...rest] = leading(call.args);
    const [verb, ...args] = leading(rest);
    if (noun === 'api') return api(new GitCall(call, call.locate('.'), rest));
    return table[`${noun} ${verb}`]?.(new GitCall(call, call.locate('.'), args));
  };

export const gh = forge({
  'pr create': ghCreate,
  'pr new': ghCreate,
  'pr merge': merge('-b --body -F --body-file -t --subject -A --author-email --match-head-commit'),
  'pr checkout': checkout,
});

export const glab = forge({
  'mr create': glabCreate,
  'mr new': glabCreate,
  'mr merge': glabMerge,
  'mr accept': glabMerge,
  'mr checkout': checkout,
});
