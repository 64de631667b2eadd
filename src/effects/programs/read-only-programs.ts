// Programs that change no file's content, except for an output file that their arguments name, as in `sort -o`.

import { splitLines } from '../../shared/text.ts';
import { mapValues, underNames } from '../collections.ts';
import { emitReadsOrStdin, emitWrite, isFolderArg } from '../file-effects.ts';
import { asLines, printNothing } from '../lazy-text.ts';
import { type ParsedArgs, parseProgramArgs } from '../parse-args.ts';
import { isKnown, type ProgramCall, type ProgramHandler, UNKNOWN } from '../program-call.ts';
import { cutLines } from './columns.ts';

interface Reader {
  withValue?: string;
  /** How many operands come before the files. */
  leading?: number;
  /** The options that name a file to write. */
  output?: string;
  /** Computes its output from its input lines, for the options that are simple to simulate. */
  filter?(lines: string[], options: ParsedArgs): string[] | undefined;
}

const lineCount = (options: ParsedArgs) => (options.has('-c --bytes') ? '' : (options.value('-n --lines') ?? '10'));

const PLAIN_READERS =
  'tac rev less more most bat batcat strings comm join diff sdiff diff3 cmp hexdump zcat zless bzcat xzcat';

const READERS: Record<string, Reader> = {
  ...underNames(PLAIN_READERS, {}),
  head: {
    withValue: '-n --lines -c --bytes',
    filter: (lines, options) => (/^\d+$/.test(lineCount(options)) ? lines.slice(0, +lineCount(options)) : undefined),
  },
  tail: {
    withValue: '-n --lines -c --bytes -s --pid',
    filter(lines, options) {
      const count = lineCount(options);
      return /^\+?[1-9]\d*$/.test(count) ? lines.slice(count.startsWith('+') ? +count - 1 : -count) : undefined;
    },
  },
  sort: {
    withValue: '-o --output -k --key -t --field-separator -S -T',
    output: '-o --output',
    filter(lines, options) {
      const sorted = (options.has('-u --unique') ? [...new Set(lines)] : lines).sort();
      if (options.has('-k --key -n -h -V -R')) return undefined;
      return options.has('-r --reverse') ? sorted.reverse() : sorted;
    },
  },
  shuf: { withValue: '-o --output -n -i', output: '-o --output' },
  iconv: { withValue: '-o --output -f --from-code -t --to-code', output: '-o --output' },
  base64: { withValue: '-w --wrap -o --output', output: '-o --output' },
  base32: { withValue: '-w --wrap' },
  cut: { withValue: '-d --delimiter -f --fields -c --characters -b --bytes', filter: cutLines },
  paste: { withValue: '-d --delimiters' },
  column: { withValue: '-s -c -o' },
  nl: { withValue: '-b -n -s -w -v' },
  od: { withValue: '-A -t -N -j' },
  ...underNames('fold fmt', { withValue: '-w' }),
  ...underNames('expand unexpand', { withValue: '-t' }),
  jq: { withValue: '--indent', leading: 1 },
};

const readerHandler =
  ({ withValue, leading = 0, output, filter }: Reader): ProgramHandler =>
  async (call) => {
    const args = filter ? call.args.map((arg) => arg.replace(/^-(\d+)$/, '-n$1')) : call.args;
    const options = parseProgramArgs(args, { withValue });
    const files = options.operands.slice(leading);
    const input = emitReadsOrStdin(call, files);
    const result = async () => {
      const text = filter && files.length < 2 && !options.has('-z') ? await input() : undefined;
      const lines = text !== undefined && isKnown(text) ? filter?.(splitLines(text), options) : undefined;
      return lines && asLines(lines);
    };
    const target = output && options.value(output);
    if (target) emitWrite(call, target, await result());
    else call.print(result);
  };

/** `uniq` and `xxd` write to their second operand. */
const convert: ProgramHandler = (call) => {
  const { operands, entries } = call.options({ withValue: call.name === 'xxd' ? '-c -g -l -s' : '-f -s -w' });
  const input = emitReadsOrStdin(call, operands.slice(0, 1));
  if (operands[1]) return emitWrite(call, operands[1]);
  if (call.name === 'xxd' || entries.length) return;
  const isNew = (line: string, at: number, all: string[]) => line !== all[at - 1];
  call.print(async () => asLines(splitLines((await input()) ?? UNKNOWN).filter(isNew)));
};

function listing(call: ProgramCall): string | undefined {
  const options = call.options();
  const words = options.operands.length ? options.operands : ['.'];
  if (options.entries.some(([name]) => !['-1', '-d', '-A'].includes(name))) return undefined;
  if (options.has('-d') || !words.some((word) => isFolderArg(call, word))) return asLines(words);
  const path = words.length === 1 && call.locate(words[0] ?? '');
  return path ? asLines(call.disk.list(path).filter((name) => options.has('-A') || !name.startsWith('.'))) : undefined;
}

export const READ_ONLY_PROGRAMS: Record<string, ProgramHandler> = {
  ...mapValues(READERS, readerHandler),
  ...underNames('uniq xxd', convert),
  ...underNames('wc md5sum md5 sha1sum sha256sum sha512sum shasum cksum b2sum', (call) => call.hideInput()),
  ...underNames('true false : exit return sleep wait sync umask ulimit hash disown', printNothing),
  ...underNames(
    `tr yes expr bc date cal stat file du df tree which whereis type whoami id groups hostname uname nproc uptime free
    ps pgrep pidof lsof kill pkill jobs locale tty tput clear getconf dirs help history man test [ envsubst`,
    () => {},
  ),
  ls: (call) => call.print(async () => listing(call)),
};
