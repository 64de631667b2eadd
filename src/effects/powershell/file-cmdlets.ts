import { posix } from 'node:path';
import { emitDelete, emitRead } from '../file-effects.ts';
import { UNKNOWN } from '../program-call.ts';
import { type Cmdlet, type CmdletCall, LITERAL_PATH_PARAMETER, PATH_PARAMETERS } from './cmdlet.ts';
import { applyPathFilters, childPaths, expandedPaths, filteredPaths, writeItems } from './files.ts';
import { itemText, type PipelineItem } from './session.ts';

const contentWriter = (append: boolean, windowsOnlyAliases: string): Cmdlet => ({
  windowsOnlyAliases,
  hidesInput: true,
  positional: 'Path Value',
  withValue: `${PATH_PARAMETERS} Encoding Stream`,
  switches: 'PassThru Force NoNewline AsByteStream',
  async run(cmd) {
    const items = cmd.parameters.items('Value') ?? cmd.input ?? [];
    for (const path of filteredPaths(cmd))
      await writeItems(cmd.session, path, items, { append, exact: cmd.parameters.isOn('NoNewline') });
  },
});

async function saveInput({ session, parameters, input }: CmdletCall, content?: PipelineItem[]) {
  const path = parameters.text('Path') ?? parameters.text('LiteralPath');
  const items = content ?? parameters.items('InputObject') ?? input ?? [];
  const options = { append: parameters.isOn('Append'), exact: parameters.isOn('NoNewline') };
  if (path) await writeItems(session, session.normalizePath(path), items, options);
}

const transfer = (program: string, aliases: string, windowsOnlyAliases: string): Cmdlet => ({
  aliases,
  windowsOnlyAliases,
  positional: 'Path Destination',
  withValue: PATH_PARAMETERS,
  switches: `Force PassThru ${program === 'cp' ? 'Recurse Container' : ''}`,
  async run(cmd) {
    const { session, parameters } = cmd;
    const command = [program, ...(parameters.isOn('Recurse') ? ['-R'] : []), '--'];
    for (const from of filteredPaths(cmd))
      await session.spawn([...command, from, session.normalizePath(parameters.text('Destination') ?? '.')]);
  },
});

const download = (aliases: string): Cmdlet => ({
  aliases,
  positional: 'Uri',
  withValue: 'OutFile InFile Method Headers Body ContentType UserAgent TimeoutSec Credential Proxy',
  switches: 'UseBasicParsing PassThru Resume',
  async run({ session, parameters }) {
    const [from, to] = [parameters.text('InFile'), parameters.text('OutFile')];
    if (from) emitRead(session.call, session.normalizePath(from), { unseen: true });
    if (to) await writeItems(session, session.normalizePath(to), [UNKNOWN]);
    return [UNKNOWN];
  },
});

export const FILE_CMDLETS: Record<string, Cmdlet> = {
  'Set-Content': contentWriter(false, 'sc'),
  'Add-Content': contentWriter(true, 'ac'),
  'Clear-Content': {
    aliases: 'clc',
    positional: 'Path',
    withValue: PATH_PARAMETERS,
    switches: 'Force',
    async run(cmd) {
      for (const path of filteredPaths(cmd)) await writeItems(cmd.session, path, []);
    },
  },
  'Out-File': {
    hidesInput: true,
    positional: 'Path|FilePath Encoding',
    withValue: `${LITERAL_PATH_PARAMETER} Width InputObject`,
    switches: 'Append Force NoClobber|NoOverwrite NoNewline',
    run: saveInput,
  },
  'Tee-Object': {
    windowsOnlyAliases: 'tee',
    positional: 'Path|FilePath',
    withValue: `${LITERAL_PATH_PARAMETER} InputObject Encoding Variable`,
    switches: 'Append',
    run: (cmd) => saveInput(cmd).then(() => cmd.input),
  },
  'Export-Csv': {
    aliases: 'epcsv',
    hidesInput: true,
    positional: 'Path Delimiter',
    withValue: `${LITERAL_PATH_PARAMETER} InputObject Encoding`,
    switches: 'Append Force NoClobber NoTypeInformation|NTI',
    run: (cmd) => saveInput(cmd, [UNKNOWN]),
  },
  'New-Item': {
    aliases: 'ni',
    positional: 'Path',
    withValue: 'Name ItemType|Type Value|Target Credential',
    switches: 'Force',
    async run({ session, parameters, input }) {
      const type = parameters.text('ItemType')?.toLowerCase() ?? 'file';
      const paths = (parameters.items('Path') ?? ['.']).map((item) =>
        session.normalizePath([itemText(item), parameters.text('Name') ?? []].flat().join('/')),
      );
      const items = 'file'.startsWith(type) ? (parameters.items('Value') ?? input ?? []) : [UNKNOWN];
      if ('directory'.startsWith(type)) await session.spawn(['mkdir', '-p', '--', ...paths]);
      else for (const path of paths) await writeItems(session, path, items, { exact: true });
      return paths;
    },
  },
  'Remove-Item': {
    aliases: 'del erase rd ri',
    windowsOnlyAliases: 'rm rmdir',
    positional: 'Path',
    withValue: `${PATH_PARAMETERS} Stream`,
    switches: 'Recurse Force',
    run(cmd) {
      const recursive = cmd.parameters.isOn('Recurse');
      const filtersChildren = recursive && (cmd.parameters.items('Include') ?? cmd.parameters.items('Filter'));
      const paths = expandedPaths(cmd).flatMap((path) => (filtersChildren ? childPaths(path, cmd) : path));
      for (const path of applyPathFilters(paths, cmd)) emitDelete(cmd.session.call, path, recursive);
    },
  },
  'Move-Item': transfer('mv', 'mi move', 'mv'),
  'Copy-Item': transfer('cp', 'copy cpi', 'cp'),
  'Rename-Item': {
    aliases: 'ren rni',
    positional: 'Path NewName',
    withValue: `${LITERAL_PATH_PARAMETER} Credential`,
    switches: 'Force PassThru',
    async run(cmd) {
      const name = posix.basename(cmd.session.normalizePath(cmd.parameters.text('NewName') ?? UNKNOWN));
      for (const from of expandedPaths(cmd))
        await cmd.session.spawn(['mv', '-T', '--', from, posix.join(from, '..', name)]);
    },
  },
  'Get-Content': {
    aliases: 'gc type',
    windowsOnlyAliases: 'cat',
    positional: 'Path',
    withValue: `${PATH_PARAMETERS} ReadCount TotalCount|First|Head Tail|Last Delimiter Encoding Stream`,
    switches: 'Force Wait Raw AsByteStream',
    run(cmd) {
      for (const path of filteredPaths(cmd)) emitRead(cmd.session.call, path);
      return [UNKNOWN];
    },
  },
  'Select-String': {
    aliases: 'sls',
    positional: 'Pattern Path',
    withValue: `${LITERAL_PATH_PARAMETER} Culture InputObject Include Exclude Encoding Context`,
    switches: 'Raw SimpleMatch CaseSensitive Quiet List NoEmphasis NotMatch AllMatches',
    run(cmd) {
      // A piped file, which is an absolute path here, is opened and searched. Other piped text reads no file.
      const input = cmd.input?.filter((item) => posix.isAbsolute(itemText(item)));
      for (const path of filteredPaths({ ...cmd, input }))
        emitRead(cmd.session.call, path, { unseen: cmd.parameters.isOn('Quiet') });
      return [UNKNOWN];
    },
  },
  'Invoke-WebRequest': download('iwr'),
  'Invoke-RestMethod': download('irm'),
};
