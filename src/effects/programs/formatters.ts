// A formatter writes the files that its arguments name. What it changes in a folder is left to the post-check.

import { getOwnProperty } from '../../shared/own-property.ts';
import { mapValues } from '../collections.ts';
import { emitWrite } from '../file-effects.ts';
import { glob } from '../glob.ts';
import { parseProgramArgs } from '../parse-args.ts';
import type { ProgramHandler } from '../program-call.ts';

interface Formatter {
  /** The options or subcommands that make it write. Absent if it writes by default. */
  writes?: string;
  /** The options with which it only checks, besides the common ones. */
  checks?: string;
  withValue?: string;
}

const CHECKS = '--check --check-only --diff --dry-run --help --version';

const SUBCOMMANDS = ['check', 'fmt', 'format', 'lint'];

const TABLE: Record<string, Formatter> = {
  prettier: { writes: '-w --write', withValue: '--ignore-path --plugin --parser --stdin-filepath' },
  eslint: { writes: '--fix', withValue: '-c --ext --rule --ignore-pattern --ignore-path -f --format -o --output-file' },
  biome: { writes: '--write --fix --apply --apply-unsafe', withValue: '--config-path' },
  standard: { writes: '--fix' },
  stylelint: { writes: '--fix' },
  dprint: { writes: 'fmt' },
  gofmt: { writes: '-w', withValue: '-r' },
  gofumpt: { writes: '-w' },
  goimports: { writes: '-w', withValue: '-local' },
  black: { withValue: '-l --line-length -t --target-version --exclude --include -c --code' },
  isort: { checks: '-c -d --stdout', withValue: '--profile -s --skip --settings-path' },
  ruff: { writes: 'format --fix', withValue: '--select --ignore --exclude --line-length' },
  autopep8: { writes: '-i --in-place' },
  autoflake: { writes: '-i --in-place' },
  yapf: { writes: '-i --in-place', withValue: '--style' },
  rustfmt: { checks: '--emit', withValue: '--edition --config-path --emit' },
  'clang-format': { writes: '-i', checks: '-n', withValue: '-style --style' },
  shfmt: { writes: '-w --write', withValue: '-i -ln' },
  rubocop: { writes: '-a -A -x --autocorrect --autocorrect-all --auto-correct', withValue: '-c --only --except' },
  'google-java-format': { writes: '-i -r --replace' },
  ktlint: { writes: '-F --format' },
  stylua: {},
};

/** The files, folders and globs that a formatter would rewrite. Undefined if it only checks, or is not a formatter. */
export function formatterOperands(name: string, args: string[]): string[] | undefined {
  const formatter = getOwnProperty(TABLE, name);
  if (!formatter) return undefined;
  const { writes, checks = '', withValue = '' } = formatter;
  const options = parseProgramArgs(args, { withValue: `--config ${withValue}`.trim() });
  const rewrites = !writes || options.has(writes) || writes.split(' ').includes(options.operands[0] ?? '');
  if (!rewrites || options.has(`${CHECKS} ${checks}`)) return undefined;
  return options.operands.filter((word, at) => at > 0 || !SUBCOMMANDS.includes(word));
}

const formatter: ProgramHandler = (call) => {
  call.markOpaque();
  for (const word of formatterOperands(call.name, call.args)?.filter((operand) => /\.\w+$/.test(operand)) ?? []) {
    for (const file of word.includes('*') ? glob(word, call) : [word])
      emitWrite(call, file, undefined, { reformats: true });
  }
};

export const FORMATTERS = mapValues(TABLE, () => formatter);
