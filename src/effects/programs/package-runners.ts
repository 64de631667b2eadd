// The subcommands of package managers that start a program, such as `npx`. Their other subcommands are opaque.

import { mapValues, underNames } from '../collections.ts';
import type { ProgramCall } from '../program-call.ts';
import { FORMATTERS } from './formatters.ts';
import { runWrapped, type WrapperSyntax } from './wrappers.ts';

interface Manager extends WrapperSyntax {
  /** The subcommands that start a program. Absent if it does so without one. */
  subcommands?: string;
  /** It also accepts an installed program in place of a subcommand, as in `yarn prettier`. */
  runsByName?: boolean;
}

const normalizeName = (word: string) =>
  word.replace(/^@biomejs\/|^@anthropic-ai\/|(?<=.)@.*$/g, '').replace(/^claude-code$/, 'claude');

const NPX: Manager = {
  withValue: '-p --package -w --workspace --registry --prefix',
  script: '-c --call',
  normalizeName,
};
const PNPM_OR_YARN: Manager = { subcommands: 'exec dlx', runsByName: true, normalizeName };
const UV_WITH_VALUE = '--with --python -p --from --extra --group --package --project --env-file --spec';
/** The programs recognised for `runsByName`. Any other word may be a subcommand or a script, as in `pnpm test`. */
const KNOWN_PROGRAMS = [...Object.keys(FORMATTERS), 'rimraf', 'shx', 'node', 'strut', 'strut-workflow', 'claude'];

const TABLE: Record<string, Manager> = {
  ...underNames('npx pnpx bunx', NPX),
  npm: { ...NPX, subcommands: 'exec x' },
  pnpm: { ...PNPM_OR_YARN, withValue: '--package --filter -F', folder: '-C --dir' },
  yarn: { ...PNPM_OR_YARN, withValue: '-p --package', folder: '--cwd' },
  uv: { withValue: UV_WITH_VALUE, folder: '--directory', subcommands: 'run' },
  uvx: { withValue: UV_WITH_VALUE, normalizeName },
  pipx: { withValue: UV_WITH_VALUE, subcommands: 'run' },
  conda: { withValue: '-n --name -p --prefix', folder: '--cwd', subcommands: 'run' },
  bundle: { subcommands: 'exec' },
  ...underNames('poetry pipenv pdm hatch rye', { subcommands: 'run' }),
};

function run(call: ProgramCall, manager: Manager): Promise<void> | void {
  const { subcommands, runsByName, withValue, folder } = manager;
  if (!subcommands) return runWrapped(call, call.args, manager);
  const { operands } = call.options({ withValue: `${withValue} ${folder}`, stopAtOperand: true });
  const [first = '', ...rest] = operands;
  const before = call.args.slice(0, call.args.length - operands.length);
  if (subcommands.split(' ').includes(first)) return runWrapped(call, [...before, ...rest], manager);
  return runsByName && KNOWN_PROGRAMS.includes(first) ? runWrapped(call, call.args, manager) : call.markOpaque();
}

export const PACKAGE_RUNNERS = mapValues(TABLE, (manager) => (call: ProgramCall) => run(call, manager));
