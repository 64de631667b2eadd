import { modules } from '../../modules/index.ts';
import type { CaseResult } from '../authoring/run-cases.ts';
import { BadInput } from '../base/errors.ts';
import { columns, inert, linesOf, plural } from '../base/text.ts';
import { gatesOf } from '../engine/user-gates/gates.ts';
import { type ListedGate, listGates, stateOf } from '../engine/user-gates/listing.ts';
import { standingOf } from '../project/standing.ts';
import type { AddCommand } from './command.ts';

const indented = (text = '') => linesOf(text).map((line) => `      ${inert(line)}`);

function renderList(gates: ListedGate[]): string {
  const from = ({ scope, kind }: ListedGate) => (scope === 'built-in' ? scope : `${scope} ${kind}`);
  const rows = gates.map((gate) => [inert(gate.id), from(gate), stateOf(gate), inert(gate.description)]);
  const faults = gates.flatMap(({ id, fault }) => (fault ? [`\n${inert(id)} is broken:`, ...indented(fault)] : []));
  return [columns([['GATE', 'FROM', 'MODE', ''], ...rows]), ...faults].join('\n');
}

function renderResults(results: CaseResult[]): string {
  const failed = results.filter(({ failure }) => failure).length;
  return [
    ...results.flatMap(({ module, name, failure }) => [
      `${failure ? 'FAIL' : 'ok  '}  ${inert(`${module}: ${name}`)}`,
      ...indented(failure),
    ]),
    `${plural(results.length, 'case')}, ${failed} failed.`,
  ].join('\n');
}

export const addModule: AddCommand = (program, { workspace, print, report, exitWith }) => {
  const module = program.command('module').description('list the gates, and write and test your own');

  module
    .command('list')
    .description('show every gate, rule and module here, with its mode')
    .option('--json', 'print JSON')
    .action(async (flags: { json?: boolean }) => {
      const project = await workspace.here();
      if (project.loaded.broken) throw new BadInput(project.loaded.broken.cause);
      const gates = await listGates(project, await gatesOf(project, modules));
      report(flags, gates, renderList);
      if (standingOf(project).off && !flags.json) print('strut is off here, so your own modules are not loaded.');
      if (gates.some(({ fault }) => fault)) exitWith(1);
    });

  module
    .command('new <name>')
    .description('write a working module and its cases into .strut/modules')
    .option('--global', 'for every project on this machine')
    .action(async (name: string, { global = false }: { global?: boolean }) => {
      const { scaffold } = await import('../authoring/scaffold.ts');
      const files = scaffold(await workspace.here(), name, global, modules);
      const then = global
        ? 'It runs from the next call on, in every project.'
        : "The project's modules run once a person has given `strut trust`, and again after each change.";
      print(
        [...files.map((file) => `Wrote ${file}`), `Edit it, then run \`strut module test ${name}\`. ${then}`].join(
          '\n',
        ),
      );
    });

  module
    .command('test [name]')
    .description("run a module's code on its cases, in a scratch repository; an agent needs it trusted")
    .option('--json', 'print JSON')
    .action(async (name: string | undefined, flags: { json?: boolean }) => {
      const { runCases } = await import('../authoring/run-cases.ts');
      const results = await runCases(await workspace.here(), name, modules);
      report(flags, results, renderResults);
      if (results.some(({ failure }) => failure)) exitWith(1);
    });
};
