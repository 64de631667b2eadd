import { builtInGates } from '../../../modules/index.ts';
import { formatGateState, type ListedGate, listGates } from '../../engine/custom-gates/list-gates.ts';
import { loadProjectGates } from '../../engine/custom-gates/project-gates.ts';
import { activeOverrides } from '../../project/active-overrides.ts';
import { BadInput } from '../../shared/errors.ts';
import { formatColumns, plural, splitLines, terminalSafe } from '../../shared/text.ts';
import type { CaseResult } from '../module/run-cases.ts';
import type { AddCommand } from './command.ts';

const indented = (text = '') => splitLines(text).map((line) => `      ${terminalSafe(line)}`);

function renderList(gates: ListedGate[]): string {
  const from = ({ scope, kind }: ListedGate) => (scope === 'built-in' ? scope : `${scope} ${kind}`);
  const rows = gates.map((gate) => [
    terminalSafe(gate.id),
    from(gate),
    formatGateState(gate),
    terminalSafe(gate.description),
  ]);
  const faults = gates.flatMap(({ id, fault }) =>
    fault ? [`\n${terminalSafe(id)} is broken:`, ...indented(fault)] : [],
  );
  return [formatColumns([['GATE', 'FROM', 'MODE', ''], ...rows]), ...faults].join('\n');
}

function renderResults(results: CaseResult[]): string {
  const failed = results.filter(({ failure }) => failure).length;
  return [
    ...results.flatMap(({ module, name, failure }) => [
      `${failure ? 'FAIL' : 'ok  '}  ${terminalSafe(`${module}: ${name}`)}`,
      ...indented(failure),
    ]),
    `${plural(results.length, 'case')}, ${failed} failed.`,
  ].join('\n');
}

export const addModuleCommand: AddCommand = (program, { workspace, print, report, exitWith }) => {
  const module = program.command('module').description('list the gates, and write and test your own');

  module
    .command('list')
    .description('show every gate, rule and module here, with its mode')
    .option('--json', 'print JSON')
    .action(async (flags: { json?: boolean }) => {
      const project = await workspace.currentProject();
      if (project.loadedPolicy.broken) throw new BadInput(project.loadedPolicy.broken.cause);
      const gates = await listGates(project, await loadProjectGates(project, builtInGates));
      report(flags, gates, renderList);
      if (activeOverrides(project).off && !flags.json) print('strut is off here, so your own modules are not loaded.');
      if (gates.some(({ fault }) => fault)) exitWith(1);
    });

  module
    .command('new <name>')
    .description('write a working module and its cases into .strut/modules')
    .option('--global', 'for every project on this machine')
    .action(async (name: string, { global = false }: { global?: boolean }) => {
      const { scaffoldModule } = await import('../module/scaffold.ts');
      const files = scaffoldModule(await workspace.currentProject(), name, global, builtInGates);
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
      const { runModuleCases } = await import('../module/run-cases.ts');
      const results = await runModuleCases(await workspace.currentProject(), name, builtInGates);
      report(flags, results, renderResults);
      if (results.some(({ failure }) => failure)) exitWith(1);
    });
};
