import { posix } from 'node:path';
import { shellQuote } from '../../shared/text.ts';
import { emitDelete, peekContent, withinLimit } from '../file-effects.ts';
import { lazyTextOf, NUL_PLACEHOLDER } from '../lazy-text.ts';
import type { ParsedArgs } from '../parse-args.ts';
import { type ProgramHandler, UNKNOWN } from '../program-call.ts';
import { deletesInput, pipedSweep } from './find-sweeps.ts';

const XARGS_SYNTAX = {
  withValue: '-I -J -n --max-args -L --max-lines -P --max-procs -d --delimiter -a --arg-file -s --max-chars -E -R -S',
  attached: '-i --replace -l',
  stopAtOperand: true,
};

function splitItems(text: string, options: ParsedArgs, byLine: boolean): string[] {
  const delimiter = options.has('-0 --null') ? NUL_PLACEHOLDER : options.value('-d --delimiter')?.replace('\\n', '\n');
  if (delimiter || byLine) return text.split(delimiter || '\n').filter(Boolean);
  return (text.match(/(?:"[^"\n]*"|'[^'\n]*'|\S)+/g) ?? []).map((item) => item.replace(/(["'])(.*?)\1/g, '$2'));
}

const xargs: ProgramHandler = async (call) => {
  const options = call.options(XARGS_SYNTAX);
  const command = options.operands.length ? options.operands : ['echo'];
  const swept = deletesInput(command) && pipedSweep(call);
  if (swept) {
    for (const word of swept) emitDelete(call, word, true);
    return;
  }
  const placeholder = options.value('-I -J -i --replace') ?? (options.has('-i --replace') ? '{}' : undefined);
  const text = (await peekContent(call, options.value('-a --arg-file') ?? '-')()) ?? UNKNOWN;
  const items = splitItems(text, options, placeholder !== undefined);
  const size = placeholder ? 1 : Math.max(1, Number(options.value('-n --max-args -L --max-lines')) || items.length);
  const runs = Math.ceil(items.length / size) || (placeholder || options.has('-r --no-run-if-empty') ? 0 : 1);
  for (const at of withinLimit(call, [...Array(runs).keys()])) {
    const batch = items.slice(at * size, (at + 1) * size);
    const argv = placeholder
      ? command.map((word) => word.replaceAll(placeholder, () => batch.join('')))
      : [...command, ...batch];
    await call.spawn(argv, { stdin: lazyTextOf('') });
  }
};

/** The replacement strings of GNU parallel. */
const REPLACEMENTS: Record<string, (item: string) => string> = {
  '{}': (item) => item,
  '{.}': (item) => item.replace(/\.\w+$/, ''),
  '{/}': posix.basename,
  '{//}': posix.dirname,
};

const PARALLEL_SYNTAX = {
  withValue: `-j --jobs -P -n -N -L -d --delimiter --halt -I -a --arg-file -C --colsep --timeout --delay --retries --joblog
    --results --tagstring --env --wd --workdir -S --sshlogin`,
  stopAtOperand: true,
};
const REPLACEMENT = /\{(\.|\/{1,2}|\d)?\}/g;

const parallel: ProgramHandler = async (call) => {
  const options = call.options(PARALLEL_SYNTAX);
  if (options.has('--dry-run --dryrun --help --version')) return;
  const words = options.operands;
  const split = words.findIndex((word) => /^::::?$/.test(word));
  const file = words[split] === '::::' ? words[split + 1] : options.value('-a --arg-file');
  const listed = words[split] === ':::' ? words.slice(split + 1) : undefined;
  const items = listed ?? splitItems((await peekContent(call, file ?? '-')()) ?? UNKNOWN, options, true);
  // Without `-q`, parallel joins the words unquoted. A script after `-c` is still read as its author meant it.
  const command = (split < 0 ? words : words.slice(0, split))
    .map((word) => word.replaceAll(options.value('-I') || '{}', '{}'))
    .map((text, at) => ({ text, isQuoted: options.has('-q --quote') || /^-[a-z]*c$/.test(words[at - 1] ?? '') }));
  if (!command.some(({ text }) => text.match(REPLACEMENT))) command.push({ text: '{}', isQuoted: false });
  if (items.includes(':::')) call.markOpaque();
  for (const item of withinLimit(call, items)) {
    const filled = command.map(({ text, isQuoted }) => {
      const value = (part: string) => REPLACEMENTS[part]?.(item) ?? item;
      if (isQuoted) return shellQuote(text.replace(REPLACEMENT, value));
      return text.replace(REPLACEMENT, (part) => shellQuote(value(part)));
    });
    await call.runScript(split && words.length ? filled.join(' ') : item);
  }
};

export const XARGS_PROGRAMS: Record<string, ProgramHandler> = { xargs, parallel };
