// Subcommands whose output a command line may go on to use.
import { realLocation } from '../../../base/files.ts';
import { isKnown } from '../../call.ts';
import { NAME_END } from '../printers.ts';
import type { GitCall, Subcommand } from './git-call.ts';

/** The call has not been allowed yet, so git is asked only with options that cannot run or write anything. */
const HARMLESS =
  /^(--|-[zlwiEFIomc]+|--(name-only|cached|staged|others|modified|exclude-standard|full-name|files-with-matches|diff-filter=\w+|show-toplevel|short|list|merged|no-merged|format=.*))$/;

export function answer(git: GitCall, subcommand: string): void {
  const { worktree, args, dir } = git;
  if (!worktree || !args.every((arg) => isKnown(arg) && (!arg.startsWith('-') || HARMLESS.test(arg)))) return;
  const ask = async () =>
    (await worktree.git.at(dir).bytes([subcommand, ...args])).toString().replaceAll('\0', NAME_END);
  git.call.print(() => ask().catch(() => undefined));
}

const lists =
  (subcommand: string, flags?: string): Subcommand =>
  (git) => {
    const options = git.options({ valued: '--output' });
    const output = options.value('--output');
    if (output && isKnown(output)) git.call.emit({ kind: 'write', path: realLocation(git.locate(output)) });
    else if (!flags || options.has(flags)) answer(git, subcommand);
  };

const names =
  (subcommand: string): Subcommand =>
  (git) => {
    const wantsBranch =
      git.args.includes('HEAD') && git.options().has(subcommand === 'rev-parse' ? '--abbrev-ref' : '--short');
    if (wantsBranch) git.call.print(async () => `${(await git.branch()) ?? 'HEAD'}\n`);
    else if (subcommand === 'rev-parse') answer(git, subcommand);
  };

const show: Subcommand = (git) => {
  const [, revision, path] = /^([^:-][^:]*):(.+)$/.exec(git.args.length === 1 ? (git.args[0] ?? '') : '') ?? [];
  if (revision && path && isKnown(revision + path)) git.call.print(async () => git.worktree?.textAt(revision, path));
};

const SILENT_READERS = `status log blame annotate shortlog describe whatchanged reflog rev-list cat-file ls-tree ls-remote show-ref
  for-each-ref merge-base name-rev cherry range-diff diff-tree diff-index diff-files check-ignore check-attr check-ref-format
  count-objects fsck var version help show-branch verify-commit verify-tag`;

export const QUERIES: Record<string, Subcommand> = {
  ...Object.fromEntries(SILENT_READERS.split(/\s+/).map((name) => [name, () => {}])),
  'ls-files': lists('ls-files'),
  diff: lists('diff', '--name-only'),
  grep: lists('grep', '-l --files-with-matches --name-only'),
  'rev-parse': names('rev-parse'),
  'symbolic-ref': names('symbolic-ref'),
  show,
};
