import { builtInGates } from '../../../modules/index.ts';
import { formatGateState, type ListedGate, listGates } from '../../engine/custom-gates/list-gates.ts';
import { loadProjectGates } from '../../engine/custom-gates/project-gates.ts';
import { activeOverrides } from '../../project/active-overrides.ts';
import { BadInput } from '../../shared/errors.ts';
import { formatColumns, plural, splitLines, terminalSafe } from '../../shared/text.ts';
import type { CaseResult } from '../module/run-cases.ts';
import { type AddCommand, jsonCommand } from './command.ts';
import type { Paint } from './frame/colour.ts';

const indented = (text = '') => splitLines(text).map((line) => `      ${terminalSafe(line)}`);

function renderList(gates: ListedGate[]): string {
  const origin = ({ scope, kind }: ListedGate) => (scope === 'built-in' ? scope : `${scope} ${kind}`);
  const rows = gates.map((gate) => [gate.id, origin(gate), formatGateState(gate), gate.description].map(terminalSafe));
  const faults = gates.flatMap(({ id, fault }) =>
    fault ? [`\n${terminalSafe(id)} is broken:`, ...indented(fault)] : [],
  );
  return [formatColumns([['GATE', 'FROM', 'MODE', ''], ...rows]), ...faults].join('\n');
}

function renderResults(results: CaseResult[], paint: Paint): string {
  const failed = results.filter(({ failure }) => failure).length;
  return [
    ...results.flatMap(({ module, name, failure }) => [
      `${failure ? paint('bad', 'FAIL') : paint('good', 'ok', 4)}  ${terminalSafe(`${module}: ${name}`)}`,
      ...indented(failure),
    ]),
    `${plural(results.length, 'case')}, ${failed} failed.`,
  ].join('\n');
}

export const addModuleCommand: AddCommand = (program, { workspace, print, report, exitWith }) => {
  const module = program.command('module').description('list the gates, and write and test your own');

  jsonCommand(module, 'list', 'show every gate, rule and module here, with its mode').action(async ({ json }) => {
    const project = await workspace.currentProject();
    if (project.loadedPolicy.broken) throw new BadInput(project.loadedPolicy.broken.cause);
    const gates = await listGates(project, await loadProjectGates(project, builtInGates));
    report(gates, renderList);
    if (activeOverrides(project).off && !json) print('strut is off here, so your own modules are not loaded.');
    if (gates.some(({ fault }) => fault)) exitWith(1);
  });

  module
    .command('new <name>')
    .description('write a working module and its cases into .strut/modules')
    .option('--global', 'for every project on this machine')
    .action(async (name: string, { global = false }: { global?: boolean }) => {
      const { scaffoldModule } = await import('../module/scaffold.ts');
      const files = scaffoldModule(await workspace.currentProject(), name, global, builtInGates);
      const whenItRuns = global
        ? 'It runs from the next call on, in every project.'
        : "The project's modules run once a person has run `strut trust`, which is needed again after each change.";
      for (const file of files) print(`Wrote ${file}`);
      print(`Edit it, then run \`strut module test ${name}\`. ${whenItRuns}`);
    });

  const about = "run a module's cases in a scratch repository; an agent needs it trusted first";
  jsonCommand(module, 'test [name]', about).action(async (name: string | undefined) => {
    const { runModuleCases } = await import('../module/run-cases.ts');
    const results = await runModuleCases(await workspace.currentProject(), name, builtInGates);
    report(results, renderResults);
    if (results.some(({ failure }) => failure)) exitWith(1);
  });
};
