import { join } from 'node:path';
import { strutDir } from '../../../src/shared/caller.ts';
import { runInstall } from '../../../tests/support/programs.ts';
import type { Repo } from '../../../tests/support/repo.ts';
import type { BenchContext } from '../context.ts';
import { coldHome, EMPTY_NODE, execOrThrow, strut } from '../homes.ts';
import { type Case, measureInTurns } from '../measure.ts';
import type { Row } from '../table.ts';

const WORKFLOW = `name: short
description: Two steps, the second approved by a person.
version: 1
steps:
  - id: first
    name: First
  - id: second
    name: Second
    completion:
      require_approval: [docs/guide.md]
`;

/** In an order in which each succeeds. A round starts in a new project. A `#` marks a set-up step, which is not reported. */
const COMMANDS = [
  'strut --version',
  'strut status',
  'strut explain ls',
  'strut explain --write src/cart.js',
  'strut ci --base main',
  'strut init',
  'strut trust',
  'strut verify test',
  'strut restore src/util.js',
  'strut tasks next WHO',
  'strut tasks release WHO',
  'strut tasks claim T002 WHO',
  'strut tasks status',
  'strut tasks done T002 WHO',
  'strut tasks stats',
  'strut-workflow list',
  'strut-workflow validate',
  'strut-workflow new other',
  'strut-workflow start short',
  'strut-workflow status',
  'strut-workflow complete',
  'strut-workflow back first --reason Rework',
  '# strut-workflow complete',
  'strut reject --reason Unclear',
  'strut approve',
  'strut-workflow reset',
  'strut waive remote-tracking --for 1h --reason Offline',
  'strut off',
  'strut on',
  'strut branch 002-search',
  'strut spec new',
  'strut spec use 001-cart',
  'strut log',
  'strut log --verify',
  'strut stats',
  'strut report',
  'strut module list',
  'strut doctor',
];

const TARGETS: Record<string, number> = { 'strut-workflow status': 3 };

/** So that `strut verify` shows strut's time, and the project's tests add next to none. */
const FILES = { 'workflows/short.yml': WORKFLOW, 'package.json': '{ "scripts": { "test": "true" } }\n' };

export async function cli(bench: BenchContext): Promise<Row[]> {
  const home = await coldHome(bench);
  const who = `--session bench --pid ${bench.clientPid()}`;
  let project: Repo;
  const run = (command: string) => {
    const [launcher = '', ...args] = command.replace('# ', '').replace('WHO', who).split(' ');
    return execOrThrow(join(strutDir({ HOME: home }), 'bin', launcher), args, { home, cwd: project.dir });
  };
  const reference: Case = {
    name: 'empty Node',
    before: () => (project = bench.project().commit(FILES)),
    run: () => execOrThrow(process.execPath, EMPTY_NODE, { home }),
  };
  const cases = COMMANDS.map((command) => ({
    name: `\`${command.replace(' WHO', '')}\``,
    reference,
    maxRatio: TARGETS[command],
    run: () => run(command),
  }));
  const spare = bench.dir();
  const rows = await measureInTurns(bench, 5, [
    reference,
    ...cases,
    { name: '`strut install`', reference, run: () => runInstall(spare) },
    { name: '`strut uninstall`', reference, run: () => strut(['uninstall'], { home: spare }) },
  ]);
  return rows.filter(({ name }) => !name.startsWith('`#'));
}
