import { join } from 'node:path';
import { strutDir } from '../../../src/shared/caller.ts';
import { runInstall } from '../../../tests/support/programs.ts';
import type { Repo } from '../../../tests/support/repo.ts';
import { coldHome, EMPTY_NODE, strut, succeed } from '../homes.ts';
import type { Lab } from '../lab.ts';
import { type Case, takeTurns } from '../measure.ts';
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

/** In an order in which each succeeds. A round starts in a new project. A `#` marks one that only sets the scene. */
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
  'strut-workflow back first --reason Mend',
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

export async function cli(lab: Lab): Promise<Row[]> {
  const home = await coldHome(lab);
  const who = `--session bench --pid ${lab.clientPid()}`;
  let project: Repo;
  const run = (command: string) => {
    const [launcher = '', ...args] = command.replace('# ', '').replace('WHO', who).split(' ');
    return succeed(join(strutDir({ HOME: home }), 'bin', launcher), args, { home, cwd: project.dir });
  };
  const against: Case = {
    name: 'empty Node',
    before: () => (project = lab.project().commit(FILES)),
    run: () => succeed(process.execPath, EMPTY_NODE, { home }),
  };
  const cases = COMMANDS.map((command) => ({
    name: `\`${command.replace(' WHO', '')}\``,
    against,
    most: TARGETS[command],
    run: () => run(command),
  }));
  const spare = lab.dir();
  const rows = await takeTurns(lab, 5, [
    against,
    ...cases,
    { name: '`strut install`', against, run: () => runInstall(spare) },
    { name: '`strut uninstall`', against, run: () => strut(['uninstall'], { home: spare }) },
  ]);
  return rows.filter(({ name }) => !name.startsWith('`#'));
}
