import { UNKNOWN } from '../program-call.ts';
import type { Cmdlet } from './cmdlet.ts';
import { accessMember } from './dotnet.ts';
import { applyOperator } from './expressions.ts';
import { writeItems } from './files.ts';
import { joinItems, type PipelineItem, type PowerShellSession, scriptBlockOf } from './session.ts';
import { runPowerShellScript, runScriptBlock } from './statements.ts';

function withItem(
  item: PipelineItem,
  block: PipelineItem | undefined,
  session: PowerShellSession,
): Promise<PipelineItem[]> {
  session.set('_', [item]);
  return runScriptBlock(scriptBlockOf(block) ?? [], session);
}

const passesOn: Cmdlet = { run: ({ input }) => input };
const showsOnly: Cmdlet = { run: () => [] };
const answers: Cmdlet = { run: () => [UNKNOWN] };

export const FLOW_CMDLETS: Record<string, Cmdlet> = {
  'ForEach-Object': {
    aliases: '% foreach',
    positional: 'Process|Parallel|MemberName',
    valued: 'Begin End ThrottleLimit InputObject',
    async run({ session, parameters: given, input = [UNKNOWN] }) {
      const [step] = given.items('Process') ?? [];
      if (typeof step === 'string') return accessMember(input, step, []);
      const output: PipelineItem[][] = [];
      for (const item of input) output.push(await withItem(item, step, session));
      return output.flat();
    },
  },
  'Where-Object': {
    aliases: '? where',
    positional: 'FilterScript|Property Value',
    switches: 'EQ NE Like Match',
    async run({ session, parameters: given, input = [] }) {
      const [test] = given.items('FilterScript') ?? [];
      const operator = `-${['EQ', 'NE', 'Like', 'Match'].find((name) => given.isOn(name))}`.toLowerCase();
      const kept: PipelineItem[] = [];
      for (const item of input) {
        const holds =
          typeof test === 'string'
            ? applyOperator(operator, accessMember([item], test, []), given.items('Value') ?? [])
            : await withItem(item, test, session);
        if (joinItems(holds) !== 'False') kept.push(joinItems(holds) === 'True' ? item : UNKNOWN);
      }
      return kept;
    },
  },
  'Invoke-Expression': {
    aliases: 'iex',
    positional: 'Command',
    run: ({ session, parameters: given, input = [] }) =>
      runPowerShellScript(joinItems(given.items('Command') ?? input, '\n'), session),
  },
  'Invoke-Command': {
    aliases: 'icm',
    positional: 'ScriptBlock|Command',
    valued: 'ComputerName Session ArgumentList|Args',
    run: ({ session, parameters: given }) =>
      given.items('ComputerName') || given.items('Session')
        ? [UNKNOWN]
        : runScriptBlock(scriptBlockOf(given.items('ScriptBlock')?.[0]) ?? [], session),
  },
  'Start-Process': {
    aliases: 'saps start',
    positional: 'FilePath|PSPath|Path ArgumentList|Args',
    valued:
      'WorkingDirectory RedirectStandardOutput|RSO RedirectStandardError|RSE RedirectStandardInput|RSI Verb WindowStyle',
    switches: 'NoNewWindow|nnw PassThru Wait UseNewEnvironment',
    async run({ session, parameters: given }) {
      // The list is joined into one command line, which the program splits again.
      const words = given.text('ArgumentList')?.match(/(?:"[^"]*"|[^\s"])+/g) ?? [];
      const cwd = session.call.locate(session.normalizePath(given.text('WorkingDirectory') ?? '.')) ?? UNKNOWN;
      await session.spawn([given.text('FilePath') ?? UNKNOWN, ...words.map((word) => word.replaceAll('"', ''))], {
        cwd,
      });
      for (const path of ['Output', 'Error'].flatMap((stream) => given.text(`RedirectStandard${stream}`) ?? [])) {
        await writeItems(session, session.normalizePath(path), [UNKNOWN]);
      }
    },
  },
  'Write-Output': {
    aliases: 'echo write',
    positional: 'InputObject',
    run: ({ parameters: given, input = [] }) => [...(given.items('InputObject') ?? input), ...given.unbound],
  },
  'Out-Null': { ...showsOnly, hidesInput: true },
  'Write-Host': showsOnly,
  'Write-Warning': showsOnly,
  'Write-Error': showsOnly,
  'Sort-Object': { ...passesOn, windowsOnlyAliases: 'sort' },
  'Out-String': passesOn,
  'Select-Object': { ...answers, aliases: 'select' },
  'Measure-Object': { ...answers, aliases: 'measure', hidesInput: true },
  'Format-Table': { ...answers, aliases: 'ft' },
  'Format-List': { ...answers, aliases: 'fl' },
  'ConvertFrom-Json': answers,
  'ConvertTo-Json': answers,
  'Test-Path': answers,
  'Split-Path': answers,
};
