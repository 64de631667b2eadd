import { emitWrite, peekContent } from '../../file-effects.ts';
import { emitPatchEffects } from '../patch.ts';
import type { GitSubcommand } from './git-call.ts';

const NON_APPLYING_OPTIONS =
  '--check --stat --numstat --summary --abort --continue --resolved --skip --quit --show-current-patch';

const apply: GitSubcommand = async (git) => {
  const options = git.options({ withValue: '-p -C --directory --exclude --include --whitespace' });
  if (options.has(NON_APPLYING_OPTIONS) && !options.has('--apply')) return;
  const strip = Number(options.value('-p') ?? 1);
  for (const word of options.operands.length ? options.operands : ['-']) {
    const text = await peekContent(git.call, word === '-' ? word : git.locate(word))();
    // Git's own diffs name paths from the top of the worktree.
    const top = (/^diff --git /m.test(text ?? '') && git.worktree?.root) || git.dir;
    const dir = `${top}/${options.value('--directory') ?? '.'}`;
    await emitPatchEffects(git.call, text, { strip, dir, reverse: options.has('-R --reverse') });
  }
};

const mergeFile: GitSubcommand = (git) => {
  const options = git.options({ withValue: '-L' });
  const [file] = options.operands;
  if (file && !options.has('-p --stdout')) emitWrite(git.call, git.locate(file));
};

export const APPLY_SUBCOMMANDS: Record<string, GitSubcommand> = { apply, am: apply, 'merge-file': mergeFile };
