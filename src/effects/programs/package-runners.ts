// Package managers, for the subcommands that only start a program. All else that they do is opaque.

import { parseProgramArgs } from '../parse-args.ts';
import type { ProgramCall, ProgramHandler } from '../program-call.ts';
import { FORMATTERS } from './formatters.ts';
import { runWrapped, type WrapperSyntax } from './wrappers.ts';

interface Manager extends WrapperSyntax {
  /** Absent if it needs no subcommand. */
  subcommands?: string;
  /** It also runs an installed program that is named in a subcommand's place. */
  runsByName?: boolean;
}

const named = (word: string) =>
  word.replace(/^@biomejs\/|^@anthropic-ai\/|(?<=.)@.*$/g, '').replace(/^claude-code$/, 'claude');

const NPX: Manager = {
  valued: '-p --package -w --workspace --registry --prefix',
  script: '-c --call',
  normalizeName: named,
};
const UV = '--with --python -p --from --extra --group --package --project --env-file --spec';
/** Any other word could be a script of the project's, as in `yarn install` or `pnpm test`. */
const INSTALLED = new Set([...Object.keys(FORMATTERS), 'rimraf', 'shx', 'node', 'strut', 'strut-workflow', 'claude']);

const TABLE: Record<string, Manager> = {
  npx: NPX,
  pnpx: NPX,
  bunx: NPX,
  npm: { ...NPX, subcommands: 'exec x' },
  pnpm: {
    valued: '--package --filter -F',
    folder: '-C --dir',
    subcommands: 'exec dlx',
    runsByName: true,
    normalizeName: named,
  },
  yarn: { valued: '-p --package', folder: '--cwd', subcommands: 'exec dlx', runsByName: true, normalizeName: named },
  uv: { valued: UV, folder: '--directory', subcommands: 'run' },
  uvx: { valued: UV, normalizeName: named },
  pipx: { valued: UV, subcommands: 'run' },
  conda: { valued: '-n --name -p --prefix', folder: '--cwd', subcommands: 'run' },
  bundle: { subcommands: 'exec' },
  ...Object.fromEntries(['poetry', 'pipenv', 'pdm', 'hatch', 'rye'].map((name) => [name, { subcommands: 'run' }])),
};

function run(call: ProgramCall, manager: Manager): Promise<void> | void {
  const { subcommands, runsByName, valued, folder } = manager;
  if (!subcommands) return runWrapped(call, call.args, manager);
  const { operands } = parseProgramArgs(call.args, { valued: `${valued} ${folder}`, stopAtOperand: true });
  const [first = '', ...rest] = operands;
  const before = call.args.slice(0, call.args.length - operands.length);
  if (subcommands.split(' ').includes(first)) return runWrapped(call, [...before, ...rest], manager);
  return runsByName && INSTALLED.has(first) ? runWrapped(call, call.args, manager) : call.markOpaque();
}

export const PACKAGE_RUNNERS: Record<string, ProgramHandler> = Object.fromEntries(
  Object.entries(TABLE).map(([name, manager]) => [name, async (call: ProgramCall) => run(call, manager)]),
);
