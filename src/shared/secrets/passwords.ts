// Finds passwords in any command lines within a text, also behind a wrapper such as `sudo` or `docker exec`.
import { getOrCompute, lazy } from '../lazy.ts';
import { PASSWORD_OPTIONS } from './password-options.ts';
import type { SecretSpan } from './span.ts';

const MAX_COMMAND = 2000;

const rowsByProgram = lazy(() => {
  const rows = new Map<string, (() => RegExp[])[]>();
  for (const [programs, ...prefixes] of PASSWORD_OPTIONS) {
    const patterns = lazy(() => prefixes.map((prefix) => new RegExp(String.raw`(?<=${prefix})\S+`, 'g')));
    for (const program of programs.toLowerCase().split(' ')) getOrCompute(rows, program, () => []).push(patterns);
  }
  return rows;
});

/** A possible program name: a word followed by arguments, or the first item of a list such as `['zip', '-P', 'x']`. */
const NAME = /(?<![\w.-])(\w[\w-]{1,24})(?:\.exe|\.cmd)?(?:\\?["'])?(?=[ \t,])/gi;

const QUOTED = String.raw`\\"(?:(?!\\")[^\n])*\\"|"(?:\\.|[^"\\\n])*"|'[^'\n]*'`;
const GAP = String.raw`(?:[ \t]|[\\\x60]\r?\n|,(?= ?\\?["']))+`;
/** A quote with a space after it closes one that began before the program, as in `sh -c "…" && …`. */
const PIECE = String.raw`(?!["']\s)(?:${QUOTED})|\$\([^()\n]*\)|\\[^"\r\n]|["'](?=\w)|[^\s;&|"'\x60\\]`;
const WORD = lazy(
  () => new RegExp(String.raw`(${GAP})(?:(${QUOTED})(?![^\s,\]);&|"'])(?!["']\w)|((?:${PIECE})+))`, 'gy'),
);

/** In `docker exec mongo mkdir -p x`, `mongo` is a container, and `-p` belongs to `mkdir`. */
const OTHER_PROGRAM = /(?<! -\S+ *) (?:mkdir|ls|cp|ps|ssh|scp)(?= +-).*/;
const PORTS = /^[\d.]+(?::[\d-]+)+(?:\/\w+)?$/;

/** Normalises the arguments at the start of `text`, keeping their offsets: no quotes, and spaces only between them. */
function argumentsIn(text: string): string {
  const withoutSpaces = (word: string) => word.replace(/\s/g, '_');
  let line = '';
  for (const [, gap = '', quoted, bare = ''] of text.matchAll(WORD())) {
    const quote = quoted?.startsWith('\\') ? '  ' : ' ';
    line +=
      ' '.repeat(gap.length) +
      (quoted ? quote + withoutSpaces(quoted.slice(quote.length, -quote.length)) + quote : withoutSpaces(bare));
  }
  return line.replace(OTHER_PROGRAM, '');
}

/** Finds passwords given through a program's own options, as in `redis-cli -a PASSWORD`. */
export function findPasswords(text: string): SecretSpan[] {
  const spans: SecretSpan[] = [];
  for (const { 0: whole, 1: name = '', index } of text.matchAll(NAME)) {
    const rows = rowsByProgram().get(name.toLowerCase());
    if (!rows) continue;
    const from = index + whole.length;
    const line = argumentsIn(text.slice(from, from + MAX_COMMAND));
    const patterns = rows.flatMap((compile) => compile());
    for (const { 0: value, index: at } of patterns.flatMap((it) => [...line.matchAll(it)]))
      if (!PORTS.test(value)) spans.push({ kind: 'password', start: from + at, end: from + at + value.length });
  }
  return spans;
}
