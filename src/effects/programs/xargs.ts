import { posix } from 'node:path';
import { shellQuote } from '../../shared/text.ts';
import { lazyTextOf } from '../lazy-text.ts';
import { type ParsedArgs, parseProgramArgs } from '../parse-args.ts';
import { type ProgramHandler, UNKNOWN } from '../program-call.ts';
import { peekContent } from './file-effects.ts';
import { NUL_PLACEHOLDER } from './output-programs.ts';

const MAX_RUNS = 2000;
const XARGS = {
  valued: '-I -J -n --max-args -L --max-lines -P --max-procs -d --delimiter -a --arg-file -s -E',
  attached: '-i --replace -l',
  stopAtOperand: true,
};

function itemsOf(text: string, options: ParsedArgs, byLine: boolean): string[] {
  const delimiter = options.has('-0 --null') ? NUL_PLACEHOLDER : options.value('-d --delimiter')?.replace('\\n', '\n');
  if (delimiter || byLine) return text.split(delimiter || '\n').filter(Boolean);
  return (text.match(/(?:"[^"\n]*"|'[^'\n]*'|\S)+/g) ?? []).map((item) => item.replace(/(["'])(.*?)\1/g, '$2'));
}

const xargs: ProgramHandler = async (call) => {
  const options = parseProgramArgs(call.args, XARGS);
  const command = options.operands.length ? options.operands : ['echo'];
  const mark = options.value('-I -J -i --replace') ?? (options.has('-i --replace') ? '{}' : undefined);
  const text = (await peekContent(call, options.value('-a --arg-file') ?? '-')()) ?? UNKNOWN;
  const items = itemsOf(text, options, mark !== undefined);
  const size = mark ? 1 : Math.max(1, Number(options.value('-n --max-args -L --max-lines')) || items.length);
  const runs = Math.ceil(items.length / size) || (mark || options.has('-r --no-run-if-empty') ? 0 : 1);
  if (runs > MAX_RUNS) call.markOpaque();
  for (let at = 0; at < Math.min(runs, MAX_RUNS); at++) {
    const batch = items.slice(at * size, (at + 1) * size);
    const argv = mark ? command.map((word) => word.replaceAll(mark, () => batch.join(''))) : [...command, ...batch];
    await call.spawn(argv, { stdin: lazyTextOf('') });
  }
};

const PARTS: Record<string, (item: string) => string> = {
  '{}': (item) => item,
  '{.}': (item) => item.replace(/\.\w+$/, ''),
  '{/}': posix.basename,
  '{//}': posix.dirname,
};

const parallel: ProgramHandler = async (call) => {
  const options = parseProgramArgs(call.args, {
    valued: '-j --jobs -P -n -N -d --delimiter --halt',
    stopAtOperand: true,
  });
  const words = options.operands;
  const split = words.indexOf(':::');
  const items = split < 0 ? itemsOf((await call.stdin()) ?? UNKNOWN, options, true) : words.slice(split + 1);
  const command = (split < 0 ? words : words.slice(0, split)).join(' ');
  const template = /\{(\.|\/{1,2})?\}/.test(command) ? command : `${command} {}`;
  if (items.length > MAX_RUNS || items.includes(':::')) call.markOpaque();
  for (const item of items.slice(0, MAX_RUNS)) {
    const filled = template.replace(/\{(\.|\/{1,2})?\}/g, (part) => shellQuote(PARTS[part]?.(item) ?? item));
    await call.runScript(command ? filled : item);
  }
};

export const XARGS_PROGRAMS: Record<string, ProgramHandler> = { xargs, parallel };
