// Read-only subcommands, including those whose output a later command may use, as in `rm $(git ls-files)`.

import { resolveRealPath } from '../../../shared/files.ts';
import { underNames } from '../../collections.ts';
import { NUL_PLACEHOLDER } from '../../lazy-text.ts';
import { isKnown } from '../../program-call.ts';
import type { GitCall, GitSubcommand } from './git-call.ts';

/** The tool call is not allowed yet, so real git is run only with options that cannot start or write anything. */
const HARMLESS =
  /^(--|-[zlwiEFIomcs]+|-u(?:no|all)?|--(porcelain(=v?1)?|untracked-files=\w+|name-only|cached|staged|others|modified|exclude-standard|full-name|files-with-matches|diff-filter=\w+|show-toplevel|short|list|merged|no-merged|format=.*))$/;

/** Runs the real subcommand if a later command needs its output, and only if all its options are harmless. */
export function printRealGitOutput(git: GitCall, subcommand: string): void {
  const { worktree, args, dir } = git;
  if (!worktree || !args.every((arg) => isKnown(arg) && (!arg.startsWith('-') || HARMLESS.test(arg)))) return;
  const runGit = async () =>
    (await worktree.git.withDir(dir).bytes([subcommand, ...args])).toString().replaceAll('\0', NUL_PLACEHOLDER);
  git.call.print(() => runGit().catch(() => undefined));
}

const listsFiles =
  (subcommand: string, flags?: string): GitSubcommand =>
  (git) => {
    const options = git.options({ withValue: '--output' });
    const output = options.value('--output');
    if (output && isKnown(output)) git.call.emit({ kind: 'write', path: resolveRealPath(git.locate(output)) });
    else if (!flags || options.has(flags)) printRealGitOutput(git, subcommand);
  };

const printsName =
  (subcommand: string): GitSubcommand =>
  (git) => {
    const wantsBranch =
      git.args.includes('HEAD') && git.options().has(subcommand === 'rev-parse' ? '--abbrev-ref' : '--short');
    if (wantsBranch) git.call.print(async () => `${(await git.branch()) ?? 'HEAD'}\n`);
    else if (subcommand === 'rev-parse') printRealGitOutput(git, subcommand);
  };

/** Only while the line has changed nothing, since a later command may branch on whether the tree is clean. */
const status: GitSubcommand = (git) => {
  const isUnchanged = git.call.earlierEffects.every((it) => it.kind === 'read' || (it.kind === 'run' && !it.opaque));
  if (isUnchanged && git.options().has('-s --short --porcelain')) printRealGitOutput(git, 'status');
};

const show: GitSubcommand = (git) => {
  const [, revision, path] = /^([^:-][^:]*):(.+)$/.exec(git.args.length === 1 ? (git.args[0] ?? '') : '') ?? [];
  if (revision && path && isKnown(revision + path)) git.call.print(async () => git.worktree?.textAt(revision, path));
};

const OTHER_QUERIES = `log blame annotate shortlog describe whatchanged reflog rev-list cat-file ls-tree ls-remote show-ref
  for-each-ref merge-base name-rev cherry range-diff diff-tree diff-index diff-files check-ignore check-attr check-ref-format
  count-objects fsck var version help show-branch verify-commit verify-tag`;

export const QUERY_SUBCOMMANDS: Record<string, GitSubcommand> = {
  ...underNames(OTHER_QUERIES, () => {}),
  status,
  'ls-files': listsFiles('ls-files'),
  diff: listsFiles('diff', '--name-only'),
  grep: listsFiles('grep', '-l --files-with-matches --name-only'),
  'rev-parse': printsName('rev-parse'),
  'symbolic-ref': printsName('symbolic-ref'),
  show,
};
