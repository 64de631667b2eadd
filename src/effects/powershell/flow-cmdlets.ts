import { mapInOrder, underNames } from '../collections.ts';
import { UNKNOWN } from '../program-call.ts';
import type { Cmdlet } from './cmdlet.ts';
import { accessMember } from './dotnet.ts';
import { applyOperator } from './expressions.ts';
import { writeItems } from './files.ts';
import { joinItems, type PipelineItem, type PowerShellSession, scriptBlockOf } from './session.ts';
import { runPowerShellScript, runScriptBlock } from './statements.ts';

function runBlockOn(item: PipelineItem, block: PipelineItem | undefined, session: PowerShellSession) {
  session.set('_', [item]);
  return runScriptBlock(scriptBlockOf(block) ?? [], session);
}

const passesInput: Cmdlet = { run: ({ input }) => input };
const noOutput: Cmdlet = { run: () => [] };
const unknownOutput: Cmdlet = { run: () => [UNKNOWN] };

export const FLOW_CMDLETS: Record<string, Cmdlet> = {
  'ForEach-Object': {
    aliases: '% foreach',
    positional: 'Process|Parallel|MemberName',
    withValue: 'Begin End ThrottleLimit InputObject',
    async run({ session, parameters, input = [UNKNOWN] }) {
      const [step] = parameters.items('Process') ?? [];
      if (typeof step === 'string') return accessMember(input, step, []);
      return (await mapInOrder(input, (item) => runBlockOn(item, step, session))).flat();
    },
  },
  'Where-Object': {
    aliases: '? where',
    positional: 'FilterScript|Property Value',
    switches: 'EQ NE Like Match',
    async run({ session, parameters, input = [] }) {
      const [test] = parameters.items('FilterScript') ?? [];
      const operator = `-${['EQ', 'NE', 'Like', 'Match'].find((name) => parameters.isOn(name))}`.toLowerCase();
      const kept: PipelineItem[] = [];
      for (const item of input) {
        const result =
          typeof test === 'string'
            ? applyOperator(operator, accessMember([item], test, []), parameters.items('Value') ?? [])
            : await runBlockOn(item, test, session);
        if (joinItems(result) !== 'False') kept.push(joinItems(result) === 'True' ? item : UNKNOWN);
      }
      return kept;
    },
  },
  'Invoke-Expression': {
    aliases: 'iex',
    positional: 'Command',
    run: ({ session, parameters, input = [] }) =>
      runPowerShellScript(joinItems(parameters.items('Command') ?? input, '\n'), session),
  },
  'Invoke-Command': {
    aliases: 'icm',
    positional: 'ScriptBlock|Command',
    withValue: 'ComputerName Session ArgumentList|Args',
    run: ({ session, parameters }) =>
      parameters.items('ComputerName') || parameters.items('Session')
        ? [UNKNOWN]
        : runScriptBlock(scriptBlockOf(parameters.items('ScriptBlock')?.[0]) ?? [], session),
  },
  'Start-Process': {
    aliases: 'saps start',
    positional: 'FilePath|PSPath|Path ArgumentList|Args',
    withValue:
      'WorkingDirectory RedirectStandardOutput|RSO RedirectStandardError|RSE RedirectStandardInput|RSI Verb WindowStyle',
    switches: 'NoNewWindow|nnw PassThru Wait UseNewEnvironment',
    async run({ session, parameters }) {
      // The list is joined into one command line, which the program splits again.
      const words = parameters.text('ArgumentList')?.match(/(?:"[^"]*"|[^\s"])+/g) ?? [];
      const cwd = session.call.locate(session.normalizePath(parameters.text('WorkingDirectory') ?? '.')) ?? UNKNOWN;
      const argv = [parameters.text('FilePath') ?? UNKNOWN, ...words.map((word) => word.replaceAll('"', ''))];
      await session.spawn(argv, { cwd });
      for (const path of ['Output', 'Error'].flatMap((stream) => parameters.text(`RedirectStandard${stream}`) ?? [])) {
        await writeItems(session, session.normalizePath(path), [UNKNOWN]);
      }
    },
  },
  'Write-Output': {
    aliases: 'echo write',
    positional: 'InputObject',
    run: ({ parameters, input = [] }) => [...(parameters.items('InputObject') ?? input), ...parameters.unbound],
  },
  'Out-Null': { ...noOutput, hidesInput: true },
  ...underNames('Write-Host Write-Warning Write-Error', noOutput),
  'Sort-Object': { ...passesInput, windowsOnlyAliases: 'sort' },
  'Out-String': passesInput,
  'Select-Object': { ...unknownOutput, aliases: 'select' },
  'Measure-Object': { ...unknownOutput, aliases: 'measure', hidesInput: true },
  'Format-Table': { ...unknownOutput, aliases: 'ft' },
  'Format-List': { ...unknownOutput, aliases: 'fl' },
  ...underNames('ConvertFrom-Json ConvertTo-Json Test-Path Split-Path', unknownOutput),
};
