// Programs that change no file, but for one that an option names.
import { splitLines } from '../../shared/text.ts';
import { type ParsedArgs, parseProgramArgs } from '../parse-args.ts';
import { isKnown, type ProgramCall, type ProgramHandler, UNKNOWN } from '../program-call.ts';
import { emitReadsOrStdin, emitWrite, isFolderArg, printNothing, underNames } from './file-effects.ts';
import { asLines } from './output-programs.ts';

interface Reader {
  valued?: string;
  /** How many operands come before the files. */
  leading?: number;
  /** The options that name a file to write. */
  output?: string;
  /** What it makes of lines, where that is plain. */
  filter?(lines: string[], options: ParsedArgs): string[] | undefined;
}

const countOf = (options: ParsedArgs) => (options.has('-c --bytes') ? '' : (options.value('-n --lines') ?? '10'));

const PLAIN = 'tac rev less more most bat batcat strings comm join diff sdiff diff3 cmp hexdump zcat zless bzcat xzcat';

const SHOWS: Record<string, Reader> = {
  ...Object.fromEntries(PLAIN.split(' ').map((name) => [name, {}])),
  head: {
    valued: '-n --lines -c --bytes',
    filter: (lines, options) => (/^\d+$/.test(countOf(options)) ? lines.slice(0, +countOf(options)) : undefined),
  },
  tail: {
    valued: '-n --lines -c --bytes -s --pid',
    filter(lines, options) {
      const count = countOf(options);
      return /^\+?[1-9]\d*$/.test(count) ? lines.slice(count.startsWith('+') ? +count - 1 : -count) : undefined;
    },
  },
  sort: {
    valued: '-o --output -k --key -t --field-separator -S -T',
    output: '-o --output',
    filter(lines, options) {
      const sorted = (options.has('-u --unique') ? [...new Set(lines)] : lines).sort();
      if (options.has('-k --key -n -h -V -R')) return undefined;
      return options.has('-r --reverse') ? sorted.reverse() : sorted;
    },
  },
  shuf: { valued: '-o --output -n -i', output: '-o --output' },
  iconv: { valued: '-o --output -f --from-code -t --to-code', output: '-o --output' },
  base64: { valued: '-w --wrap -o --output', output: '-o --output' },
  base32: { valued: '-w --wrap' },
  cut: { valued: '-d --delimiter -f --fields -c --characters -b --bytes' },
  paste: { valued: '-d --delimiters' },
  column: { valued: '-s -c -o' },
  nl: { valued: '-b -n -s -w -v' },
  od: { valued: '-A -t -N -j' },
  fold: { valued: '-w' },
  fmt: { valued: '-w' },
  expand: { valued: '-t' },
  unexpand: { valued: '-t' },
  jq: { valued: '--indent', leading: 1 },
};

const show =
  ({ valued, leading = 0, output, filter }: Reader): ProgramHandler =>
  async (call) => {
    const options = parseProgramArgs(
      call.args.map((arg) => (filter ? arg.replace(/^-(\d+)$/, '-n$1') : arg)),
      { valued },
    );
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
  const { operands, entries: given } = parseProgramArgs(call.args, {
    valued: call.name === 'xxd' ? '-c -g -l -s' : '-f -s -w',
  });
  const input = emitReadsOrStdin(call, operands.slice(0, 1));
  if (operands[1]) return emitWrite(call, operands[1]);
  if (call.name === 'xxd' || given.length) return;
  call.print(async () =>
    asLines(splitLines((await input()) ?? UNKNOWN).filter((line, at, all) => line !== all[at - 1])),
  );
};

function listing(call: ProgramCall): string | undefined {
  const options = parseProgramArgs(call.args);
  const words = options.operands.length ? options.operands : ['.'];
  if (options.entries.some(([name]) => !['-1', '-d', '-A'].includes(name))) return undefined;
  if (options.has('-d') || !words.some((word) => isFolderArg(call, word))) return asLines(words);
  const path = words.length === 1 && call.locate(words[0] ?? '');
  return path ? asLines(call.disk.list(path).filter((name) => options.has('-A') || !name.startsWith('.'))) : undefined;
}

export const READ_ONLY_PROGRAMS: Record<string, ProgramHandler> = {
  ...Object.fromEntries(Object.entries(SHOWS).map(([name, reader]) => [name, show(reader)])),
  ...underNames('uniq xxd', convert),
  ...underNames('wc md5sum md5 sha1sum sha256sum sha512sum shasum cksum b2sum', (call) => call.hideInput()),
  ...underNames(
    'true false : exit return sleep wait sync rmdir chmod chown chgrp umask ulimit hash disown',
    printNothing,
  ),
  ...underNames(
    `tr yes expr bc date cal stat file du df tree which whereis type whoami id groups hostname uname nproc uptime free
    ps pgrep pidof lsof kill pkill jobs locale tty tput clear getconf dirs help history man test [ envsubst`,
    () => {},
  ),
  ls: (call) => call.print(async () => listing(call)),
};
