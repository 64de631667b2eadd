import { posix } from 'node:path';
import { shellQuote } from '../../shared/text.ts';
import { peekContent, withinLimit } from '../file-effects.ts';
import { lazyTextOf, NUL_PLACEHOLDER } from '../lazy-text.ts';
import type { ParsedArgs } from '../parse-args.ts';
import { type ProgramHandler, UNKNOWN } from '../program-call.ts';

const XARGS_SYNTAX = {
  withValue: '-I -J -n --max-args -L --max-lines -P --max-procs -d --delimiter -a --arg-file -s -E',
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

const parallel: ProgramHandler = async (call) => {
  const options = call.options({ withValue: '-j --jobs -P -n -N -d --delimiter --halt', stopAtOperand: true });
  const words = options.operands;
  const split = words.indexOf(':::');
  const items = split < 0 ? splitItems((await call.stdin()) ?? UNKNOWN, options, true) : words.slice(split + 1);
  const command = (split < 0 ? words : words.slice(0, split)).join(' ');
  const template = /\{(\.|\/{1,2})?\}/.test(command) ? command : `${command} {}`;
  if (items.includes(':::')) call.markOpaque();
  for (const item of withinLimit(call, items)) {
    const filled = template.replace(/\{(\.|\/{1,2})?\}/g, (part) => shellQuote(REPLACEMENTS[part]?.(item) ?? item));
    await call.runScript(command ? filled : item);
  }
};

export const XARGS_PROGRAMS: Record<string, ProgramHandler> = { xargs, parallel };
