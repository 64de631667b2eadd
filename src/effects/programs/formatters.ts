// A formatter is a write only to the files that it is told to rewrite. What it does to a folder shows after the call.
import { getOwnProperty } from '../../shared/own-property.ts';
import { glob } from '../glob.ts';
import { parseProgramArgs } from '../parse-args.ts';
import type { ProgramHandler } from '../program-call.ts';
import { emitWrite } from './file-effects.ts';

interface Formatter {
  /** The options, or the subcommand, that make it write. Absent if it writes anyway. */
  writes?: string;
  /** The options that stop it. */
  checks?: string;
  valued?: string;
}

const CHECKS = '--check --check-only --diff --dry-run --help --version';

const SUBCOMMANDS = ['check', 'fmt', 'format', 'lint'];

const TABLE: Record<string, Formatter> = {
  prettier: { writes: '-w --write', valued: '--ignore-path --plugin --parser --stdin-filepath' },
  eslint: { writes: '--fix', valued: '-c --ext --rule --ignore-pattern --ignore-path -f --format -o --output-file' },
  biome: { writes: '--write --fix --apply --apply-unsafe', valued: '--config-path' },
  standard: { writes: '--fix' },
  stylelint: { writes: '--fix' },
  dprint: { writes: 'fmt' },
  gofmt: { writes: '-w', valued: '-r' },
  gofumpt: { writes: '-w' },
  goimports: { writes: '-w', valued: '-local' },
  black: { valued: '-l --line-length -t --target-version --exclude --include -c --code' },
  isort: { checks: '-c -d --stdout', valued: '--profile -s --skip --settings-path' },
  ruff: { writes: 'format --fix', valued: '--select --ignore --exclude --line-length' },
  autopep8: { writes: '-i --in-place' },
  autoflake: { writes: '-i --in-place' },
  yapf: { writes: '-i --in-place', valued: '--style' },
  rustfmt: { checks: '--emit', valued: '--edition --config-path --emit' },
  'clang-format': { writes: '-i', checks: '-n', valued: '-style --style' },
  shfmt: { writes: '-w --write', valued: '-i -ln' },
  rubocop: { writes: '-a -A -x --autocorrect --autocorrect-all --auto-correct', valued: '-c --only --except' },
  'google-java-format': { writes: '-i -r --replace' },
  ktlint: { writes: '-F --format' },
  stylua: {},
};

/** The files, folders and globs that a formatter is told to rewrite. Undefined if it only checks, or is no formatter. */
export function formatterOperands(name: string, args: string[]): string[] | undefined {
  const formatter = getOwnProperty(TABLE, name);
  if (!formatter) return undefined;
  const { writes, checks = '', valued = '' } = formatter;
  const options = parseProgramArgs(args, { valued: `--config ${valued}`.trim() });
  const isTold = !writes || options.has(writes) || writes.split(' ').includes(options.operands[0] ?? '');
  if (!isTold || options.has(`${CHECKS} ${checks}`)) return undefined;
  return options.operands.filter((word, at) => at > 0 || !SUBCOMMANDS.includes(word));
}

const formatter: ProgramHandler = (call) => {
  call.markOpaque();
  for (const word of formatterOperands(call.name, call.args)?.filter((operand) => /\.\w+$/.test(operand)) ?? []) {
    for (const file of word.includes('*') ? glob(word, call) : [word]) emitWrite(call, file);
  }
};

export const FORMATTERS: Record<string, ProgramHandler> = Object.fromEntries(
  Object.keys(TABLE).map((name) => [name, formatter]),
);
