import { UNKNOWN } from '../call.ts';
import type { Cmdlet } from './cmdlet.ts';
import { memberOf } from './dotnet.ts';
import { save } from './files.ts';
import { blockOf, type Item, joined, type Session } from './session.ts';
import { runBlock, runText } from './statements.ts';
import { operate } from './words.ts';

function withItem(item: Item, block: Item | undefined, session: Session): Promise<Item[]> {
  session.set('_', [item]);
  return runBlock(blockOf(block) ?? [], session);
}

const passesOn: Cmdlet = { run: ({ input }) => input };
const showsOnly: Cmdlet = { run: () => [] };
const answers: Cmdlet = { run: () => [UNKNOWN] };

export const FLOW_CMDLETS: Record<string, Cmdlet> = {
  'ForEach-Object': {
    aliases: '% foreach',
    positional: 'Process|Parallel|MemberName',
    valued: 'Begin End ThrottleLimit InputObject',
    async run({ session, given, input = [UNKNOWN] }) {
      const [step] = given.items('Process') ?? [];
      if (typeof step === 'string') return memberOf(input, step, []);
      const output: Item[][] = [];
      for (const item of input) output.push(await withItem(item, step, session));
      return output.flat();
    },
  },
  'Where-Object': {
    aliases: '? where',
    positional: 'FilterScript|Property Value',
    switches: 'EQ NE Like Match',
    async run({ session, given, input = [] }) {
      const [test] = given.items('FilterScript') ?? [];
      const operator = `-${['EQ', 'NE', 'Like', 'Match'].find((name) => given.isOn(name))}`.toLowerCase();
      const kept: Item[] = [];
      for (const item of input) {
        const holds =
          typeof test === 'string'
            ? operate(operator, memberOf([item], test, []), given.items('Value') ?? [])
            : await withItem(item, test, session);
        if (joined(holds) !== 'False') kept.push(joined(holds) === 'True' ? item : UNKNOWN);
      }
      return kept;
    },
  },
  'Invoke-Expression': {
    aliases: 'iex',
    positional: 'Command',
    run: ({ session, given, input = [] }) => runText(joined(given.items('Command') ?? input, '\n'), session),
  },
  'Invoke-Command': {
    aliases: 'icm',
    positional: 'ScriptBlock|Command',
    valued: 'ComputerName Session ArgumentList|Args',
    run: ({ session, given }) =>
      given.items('ComputerName') || given.items('Session')
        ? [UNKNOWN]
        : runBlock(blockOf(given.items('ScriptBlock')?.[0]) ?? [], session),
  },
  'Start-Process': {
    aliases: 'saps start',
    positional: 'FilePath|PSPath|Path ArgumentList|Args',
    valued:
      'WorkingDirectory RedirectStandardOutput|RSO RedirectStandardError|RSE RedirectStandardInput|RSI Verb WindowStyle',
    switches: 'NoNewWindow|nnw PassThru Wait UseNewEnvironment',
    async run({ session, given }) {
      // The list is joined into one command line, which the program splits again.
      const words = given.text('ArgumentList')?.match(/(?:"[^"]*"|[^\s"])+/g) ?? [];
      const cwd = session.call.locate(session.path(given.text('WorkingDirectory') ?? '.')) ?? UNKNOWN;
      await session.spawn([given.text('FilePath') ?? UNKNOWN, ...words.map((word) => word.replaceAll('"', ''))], {
        cwd,
      });
      for (const path of ['Output', 'Error'].flatMap((stream) => given.text(`RedirectStandard${stream}`) ?? [])) {
        await save(session, session.path(path), [UNKNOWN]);
      }
    },
  },
  'Write-Output': {
    aliases: 'echo write',
    positional: 'InputObject',
    run: ({ given, input = [] }) => [...(given.items('InputObject') ?? input), ...given.extra],
  },
  'Out-Null': { ...showsOnly, swallows: true },
  'Write-Host': showsOnly,
  'Write-Warning': showsOnly,
  'Write-Error': showsOnly,
  'Sort-Object': { ...passesOn, natives: 'sort' },
  'Out-String': passesOn,
  'Select-Object': { ...answers, aliases: 'select' },
  'Measure-Object': { ...answers, aliases: 'measure', swallows: true },
  'Format-Table': { ...answers, aliases: 'ft' },
  'Format-List': { ...answers, aliases: 'fl' },
  'ConvertFrom-Json': answers,
  'ConvertTo-Json': answers,
  'Test-Path': answers,
  'Split-Path': answers,
};
