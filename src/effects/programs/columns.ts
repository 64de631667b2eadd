// What `cut` and a one-rule `awk` print, so that the files in `git status -s | cut -c4- | xargs rm` are known.

import type { ParsedArgs } from '../parse-args.ts';
import { compilePatterns } from './grep.ts';

const PRINTS_FIELD =
  /^\s*(?:\/(?<pattern>[^/]+)\/|\$(?<tested>\d)\s*==\s*"(?<value>[^"\\]*)")?\s*\{\s*print\s+\$(?<printed>\d|NF);?\s*\}\s*$/;

/** Undefined for anything but one range of characters or fields. */
export function cutLines(lines: string[], options: ParsedArgs): string[] | undefined {
  const list = options.value('-c --characters -b --bytes -f --fields') ?? '';
  const [, from, dash, to] = /^([1-9]\d*)(-?)(\d*)$/.exec(list) ?? [];
  if (!from || options.has('--complement -s --only-delimited --output-delimiter')) return undefined;
  const range = [Number(from) - 1, dash ? Number(to) || undefined : Number(from)] as const;
  if (!options.has('-f --fields')) return lines.map((line) => line.slice(...range));
  const delimiter = options.value('-d --delimiter') || '\t';
  return lines.map((line) =>
    line.includes(delimiter)
      ? line
          .split(delimiter)
          .slice(...range)
          .join(delimiter)
      : line,
  );
}

/** Undefined for anything but printing one field of the lines that pass one test. */
export function awkLines(lines: string[], program: string): string[] | undefined {
  const { pattern, tested, value, printed } = PRINTS_FIELD.exec(program)?.groups ?? {};
  const regex = pattern && compilePatterns([pattern], { extended: true });
  if (!printed || (pattern && !regex)) return undefined;
  return lines.flatMap((line) => {
    const fields = [line, ...line.trim().split(/[ \t]+/)];
    const isChosen = regex ? regex.test(line) : !tested || (fields[Number(tested)] ?? '') === value;
    return isChosen ? [fields.at(printed === 'NF' ? -1 : Number(printed)) ?? ''] : [];
  });
}
