import { posix } from 'node:path';
import { UNKNOWN } from '../program-call.ts';
import { emitDelete, emitRead } from '../programs/file-effects.ts';
import { type Cmdlet, type CmdletCall, LITERAL_PATH_PARAMETER, PATH_PARAMETERS } from './cmdlet.ts';
import { applyPathFilters, childPaths, expandedPaths, filteredPaths, writeItems } from './files.ts';
import { itemText } from './session.ts';

const contentWriter = (append: boolean, natives: string): Cmdlet => ({
  windowsOnlyAliases: natives,
  hidesInput: true,
  positional: 'Path Value',
  valued: `${PATH_PARAMETERS} Encoding Stream`,
  switches: 'PassThru Force NoNewline AsByteStream',
  async run(use) {
    const items = use.parameters.items('Value') ?? use.input ?? [];
    for (const path of filteredPaths(use))
      await writeItems(use.session, path, items, { append, exact: use.parameters.isOn('NoNewline') });
  },
});

async function saveInput(
  { session, parameters: given, input }: CmdletCall,
  items = given.items('InputObject') ?? input ?? [],
) {
  const path = given.text('Path') ?? given.text('LiteralPath');
  if (path)
    await writeItems(session, session.normalizePath(path), items, {
      append: given.isOn('Append'),
      exact: given.isOn('NoNewline'),
    });
}

const transfer = (program: string, aliases: string, natives: string): Cmdlet => ({
  aliases,
  windowsOnlyAliases: natives,
  positional: 'Path Destination',
  valued: PATH_PARAMETERS,
  switches: `Force PassThru ${program === 'cp' ? 'Recurse Container' : ''}`,
  async run(use) {
    const { session, parameters: given } = use;
    const command = [program, ...(given.isOn('Recurse') ? ['-R'] : []), '--'];
    for (const from of filteredPaths(use))
      await session.spawn([...command, from, session.normalizePath(given.text('Destination') ?? '.')]);
  },
});

const shows = (use: CmdletCall) => {
  for (const path of filteredPaths(use)) emitRead(use.session.call, path);
  return [UNKNOWN];
};

const download = (aliases: string): Cmdlet => ({
  aliases,
  positional: 'Uri',
  valued: 'OutFile InFile Method Headers Body ContentType UserAgent TimeoutSec Credential Proxy',
  switches: 'UseBasicParsing PassThru Resume',
  async run({ session, parameters: given }) {
    const [from, to] = [given.text('InFile'), given.text('OutFile')];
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
    valued: PATH_PARAMETERS,
    switches: 'Force',
    async run(use) {
      for (const path of filteredPaths(use)) await writeItems(use.session, path, []);
    },
  },
  'Out-File': {
    hidesInput: true,
    positional: 'Path|FilePath Encoding',
    valued: `${LITERAL_PATH_PARAMETER} Width InputObject`,
    switches: 'Append Force NoClobber|NoOverwrite NoNewline',
    run: (use) => saveInput(use),
  },
  'Tee-Object': {
    windowsOnlyAliases: 'tee',
    positional: 'Path|FilePath',
    valued: `${LITERAL_PATH_PARAMETER} InputObject Encoding Variable`,
    switches: 'Append',
    run: (use) => saveInput(use).then(() => use.input),
  },
  'Export-Csv': {
    aliases: 'epcsv',
    hidesInput: true,
    positional: 'Path Delimiter',
    valued: `${LITERAL_PATH_PARAMETER} InputObject Encoding`,
    switches: 'Append Force NoClobber NoTypeInformation|NTI',
    run: (use) => saveInput(use, [UNKNOWN]),
  },
  'New-Item': {
    aliases: 'ni',
    positional: 'Path',
    valued: 'Name ItemType|Type Value|Target Credential',
    switches: 'Force',
    async run({ session, parameters: given, input }) {
      const type = given.text('ItemType')?.toLowerCase() ?? 'file';
      const paths = (given.items('Path') ?? ['.']).map((item) =>
        session.normalizePath([itemText(item), given.text('Name') ?? []].flat().join('/')),
      );
      const items = 'file'.startsWith(type) ? (given.items('Value') ?? input ?? []) : [UNKNOWN];
      if ('directory'.startsWith(type)) await session.spawn(['mkdir', '-p', '--', ...paths]);
      else for (const path of paths) await writeItems(session, path, items, { exact: true });
      return paths;
    },
  },
  'Remove-Item': {
    aliases: 'del erase rd ri',
    windowsOnlyAliases: 'rm rmdir',
    positional: 'Path',
    valued: `${PATH_PARAMETERS} Stream`,
    switches: 'Recurse Force',
    run(use) {
      const recursive = use.parameters.isOn('Recurse');
      const named = expandedPaths(use);
      const reached =
        recursive && (use.parameters.items('Include') ?? use.parameters.items('Filter'))
          ? named.flatMap((path) => childPaths(path, use))
          : named;
      for (const path of applyPathFilters(reached, use)) emitDelete(use.session.call, path, recursive);
    },
  },
  'Move-Item': transfer('mv', 'mi move', 'mv'),
  'Copy-Item': transfer('cp', 'copy cpi', 'cp'),
  'Rename-Item': {
    aliases: 'ren rni',
    positional: 'Path NewName',
    valued: `${LITERAL_PATH_PARAMETER} Credential`,
    switches: 'Force PassThru',
    async run(use) {
      const name = posix.basename(use.session.normalizePath(use.parameters.text('NewName') ?? UNKNOWN));
      for (const from of expandedPaths(use))
        await use.session.spawn(['mv', '-T', '--', from, posix.join(from, '..', name)]);
    },
  },
  'Get-Content': {
    aliases: 'gc type',
    windowsOnlyAliases: 'cat',
    positional: 'Path',
    valued: `${PATH_PARAMETERS} ReadCount TotalCount|First|Head Tail|Last Delimiter Encoding Stream`,
    switches: 'Force Wait Raw AsByteStream',
    run: shows,
  },
  'Select-String': {
    aliases: 'sls',
    positional: 'Pattern Path',
    valued: `${LITERAL_PATH_PARAMETER} Culture InputObject Include Exclude Encoding Context`,
    switches: 'Raw SimpleMatch CaseSensitive Quiet List NoEmphasis NotMatch AllMatches',
    run(use) {
      // Files that are piped in are searched, and other text is itself searched.
      const input = use.input?.filter((item) => posix.isAbsolute(itemText(item)));
      for (const path of filteredPaths({ ...use, input }))
        emitRead(use.session.call, path, { unseen: use.parameters.isOn('Quiet') });
      return [UNKNOWN];
    },
  },
  'Invoke-WebRequest': download('iwr'),
  'Invoke-RestMethod': download('irm'),
};
