import { posix } from 'node:path';
import { UNKNOWN } from '../call.ts';
import { deleteFile, readFile } from '../programs/files.ts';
import { type Cmdlet, LITERAL, PATHS, type Use } from './cmdlet.ts';
import { childrenOf, filtered, namedPaths, pathsOf, save } from './files.ts';
import { textOf } from './session.ts';

const contentWriter = (append: boolean, natives: string): Cmdlet => ({
  natives,
  swallows: true,
  positional: 'Path Value',
  valued: `${PATHS} Encoding Stream`,
  switches: 'PassThru Force NoNewline AsByteStream',
  async run(use) {
    const items = use.given.items('Value') ?? use.input ?? [];
    for (const path of pathsOf(use))
      await save(use.session, path, items, { append, exact: use.given.isOn('NoNewline') });
  },
});

async function saveInput({ session, given, input }: Use, items = given.items('InputObject') ?? input ?? []) {
  const path = given.text('Path') ?? given.text('LiteralPath');
  if (path)
    await save(session, session.path(path), items, { append: given.isOn('Append'), exact: given.isOn('NoNewline') });
}

const transfer = (program: string, aliases: string, natives: string): Cmdlet => ({
  aliases,
  natives,
  positional: 'Path Destination',
  valued: PATHS,
  switches: `Force PassThru ${program === 'cp' ? 'Recurse Container' : ''}`,
  async run(use) {
    const { session, given } = use;
    const command = [program, ...(given.isOn('Recurse') ? ['-R'] : []), '--'];
    for (const from of pathsOf(use))
      await session.spawn([...command, from, session.path(given.text('Destination') ?? '.')]);
  },
});

const shows = (use: Use) => {
  for (const path of pathsOf(use)) readFile(use.session.call, path);
  return [UNKNOWN];
};

const download = (aliases: string): Cmdlet => ({
  aliases,
  positional: 'Uri',
  valued: 'OutFile InFile Method Headers Body ContentType UserAgent TimeoutSec Credential Proxy',
  switches: 'UseBasicParsing PassThru Resume',
  async run({ session, given }) {
    const [from, to] = [given.text('InFile'), given.text('OutFile')];
    if (from) readFile(session.call, session.path(from), { unseen: true });
    if (to) await save(session, session.path(to), [UNKNOWN]);
    return [UNKNOWN];
  },
});

export const FILE_CMDLETS: Record<string, Cmdlet> = {
  'Set-Content': contentWriter(false, 'sc'),
  'Add-Content': contentWriter(true, 'ac'),
  'Clear-Content': {
    aliases: 'clc',
    positional: 'Path',
    valued: PATHS,
    switches: 'Force',
    async run(use) {
      for (const path of pathsOf(use)) await save(use.session, path, []);
    },
  },
  'Out-File': {
    swallows: true,
    positional: 'Path|FilePath Encoding',
    valued: `${LITERAL} Width InputObject`,
    switches: 'Append Force NoClobber|NoOverwrite NoNewline',
    run: (use) => saveInput(use),
  },
  'Tee-Object': {
    natives: 'tee',
    positional: 'Path|FilePath',
    valued: `${LITERAL} InputObject Encoding Variable`,
    switches: 'Append',
    run: (use) => saveInput(use).then(() => use.input),
  },
  'Export-Csv': {
    aliases: 'epcsv',
    swallows: true,
    positional: 'Path Delimiter',
    valued: `${LITERAL} InputObject Encoding`,
    switches: 'Append Force NoClobber NoTypeInformation|NTI',
    run: (use) => saveInput(use, [UNKNOWN]),
  },
  'New-Item': {
    aliases: 'ni',
    positional: 'Path',
    valued: 'Name ItemType|Type Value|Target Credential',
    switches: 'Force',
    async run({ session, given, input }) {
      const type = given.text('ItemType')?.toLowerCase() ?? 'file';
      const paths = (given.items('Path') ?? ['.']).map((item) =>
        session.path([textOf(item), given.text('Name') ?? []].flat().join('/')),
      );
      const items = 'file'.startsWith(type) ? (given.items('Value') ?? input ?? []) : [UNKNOWN];
      if ('directory'.startsWith(type)) await session.spawn(['mkdir', '-p', '--', ...paths]);
      else for (const path of paths) await save(session, path, items, { exact: true });
      return paths;
    },
  },
  'Remove-Item': {
    aliases: 'del erase rd ri',
    natives: 'rm rmdir',
    positional: 'Path',
    valued: `${PATHS} Stream`,
    switches: 'Recurse Force',
    run(use) {
      const recursive = use.given.isOn('Recurse');
      const named = namedPaths(use);
      const reached =
        recursive && (use.given.items('Include') ?? use.given.items('Filter'))
          ? named.flatMap((path) => childrenOf(path, use))
          : named;
      for (const path of filtered(reached, use)) deleteFile(use.session.call, path, recursive);
    },
  },
  'Move-Item': transfer('mv', 'mi move', 'mv'),
  'Copy-Item': transfer('cp', 'copy cpi', 'cp'),
  'Rename-Item': {
    aliases: 'ren rni',
    positional: 'Path NewName',
    valued: `${LITERAL} Credential`,
    switches: 'Force PassThru',
    async run(use) {
      const name = posix.basename(use.session.path(use.given.text('NewName') ?? UNKNOWN));
      for (const from of namedPaths(use))
        await use.session.spawn(['mv', '-T', '--', from, posix.join(from, '..', name)]);
    },
  },
  'Get-Content': {
    aliases: 'gc type',
    natives: 'cat',
    positional: 'Path',
    valued: `${PATHS} ReadCount TotalCount|First|Head Tail|Last Delimiter Encoding Stream`,
    switches: 'Force Wait Raw AsByteStream',
    run: shows,
  },
  'Select-String': {
    aliases: 'sls',
    positional: 'Pattern Path',
    valued: `${LITERAL} Culture InputObject Include Exclude Encoding Context`,
    switches: 'Raw SimpleMatch CaseSensitive Quiet List NoEmphasis NotMatch AllMatches',
    run(use) {
      // Files that are piped in are searched, and other text is itself searched.
      const input = use.input?.filter((item) => posix.isAbsolute(textOf(item)));
      for (const path of pathsOf({ ...use, input }))
        readFile(use.session.call, path, { unseen: use.given.isOn('Quiet') });
      return [UNKNOWN];
    },
  },
  'Invoke-WebRequest': download('iwr'),
  'Invoke-RestMethod': download('irm'),
};
