// Subcommands whose output a command line may go on to use.
import { resolveRealPath } from '../../../shared/files.ts';
import { isKnown } from '../../program-call.ts';
import { NUL_PLACEHOLDER } from '../output-programs.ts';
import type { GitCall, GitSubcommand } from './git-call.ts';

/** The call has not been allowed yet, so git is asked only with options that cannot run or write anything. */
const HARMLESS =
  /^(--|-[zlwiEFIomc]+|--(name-only|cached|staged|others|modified|exclude-standard|full-name|files-with-matches|diff-filter=\w+|show-toplevel|short|list|merged|no-merged|format=.*))$/;

export function printRealGitOutput(git: GitCall, subcommand: string): void {
  const { worktree, args, dir } = git;
  if (!worktree || !args.every((arg) => isKnown(arg) && (!arg.startsWith('-') || HARMLESS.test(arg)))) return;
  const ask = async () =>
    (await worktree.git.withDir(dir).bytes([subcommand, ...args])).toString().replaceAll('\0', NUL_PLACEHOLDER);
  git.call.print(() => ask().catch(() => undefined));
}

const lists =
  (subcommand: string, flags?: string): GitSubcommand =>
  (git) => {
    const options = git.options({ valued: '--output' });
    const output = options.value('--output');
    if (output && isKnown(output)) git.call.emit({ kind: 'write', path: resolveRealPath(git.locate(output)) });
    else if (!flags || options.has(flags)) printRealGitOutput(git, subcommand);
  };

const names =
  (subcommand: string): GitSubcommand =>
  (git) => {
    const wantsBranch =
      git.args.includes('HEAD') && git.options().has(subcommand === 'rev-parse' ? '--abbrev-ref' : '--short');
    if (wantsBranch) git.call.print(async () => `${(await git.branch()) ?? 'HEAD'}\n`);
    else if (subcommand === 'rev-parse') printRealGitOutput(git, subcommand);
  };

const show: GitSubcommand = (git) => {
  const [, revision, path] = /^([^:-][^:]*):(.+)$/.exec(git.args.length === 1 ? (git.args[0] ?? '') : '') ?? [];
  if (revision && path && isKnown(revision + path)) git.call.print(async () => git.worktree?.textAt(revision, path));
};

const SILENT_READERS = `status log blame annotate shortlog describe whatchanged reflog rev-list cat-file ls-tree ls-remote show-ref
  for-each-ref merge-base name-rev cherry range-diff diff-tree diff-index diff-files check-ignore check-attr check-ref-format
  count-objects fsck var version help show-branch verify-commit verify-tag`;

export const QUERY_SUBCOMMANDS: Record<string, GitSubcommand> = {
  ...Object.fromEntries(SILENT_READERS.split(/\s+/).map((name) => [name, () => {}])),
  'ls-files': lists('ls-files'),
  diff: lists('diff', '--name-only'),
  grep: lists('grep', '-l --files-with-matches --name-only'),
  'rev-parse': names('rev-parse'),
  'symbolic-ref': names('symbolic-ref'),
  show,
};
