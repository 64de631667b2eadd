import { posix } from 'node:path';
import { isKnown, UNKNOWN } from '../call.ts';
import { glob } from '../glob.ts';
import { isFolder } from '../programs/files.ts';
import { type Cmdlet, LITERAL, PATHS, type Use } from './cmdlet.ts';
import { childrenOf, filtered, namedPaths, pathsOf } from './files.ts';
import { joined } from './session.ts';

function changeFolder(use: Use): void {
  const { session, given } = use;
  const [path = joined(session.get('home'))] = namedPaths(use);
  session.cwd = ['-', '+'].includes(given.text('Path') ?? '') ? undefined : session.call.locate(path);
}

const fullPaths = (paths: string[], { session }: Use) => paths.map((path) => session.call.locate(path) ?? UNKNOWN);

export const PATH_CMDLETS: Record<string, Cmdlet> = {
  'Get-ChildItem': {
    aliases: 'dir gci',
    natives: 'ls',
    positional: 'Path Filter',
    valued: `${LITERAL} Include Exclude Depth Attributes`,
    switches: 'Recurse|s|r Force Name FollowSymlink Directory|ad File|af Hidden|ah|h ReadOnly|ar System|as',
    run(use) {
      const { given, session } = use;
      const [folder, name] = [posix.dirname, posix.basename].map((part) =>
        part(session.path(given.text('Path') ?? '')),
      );
      // With -Recurse, a wildcard in last place is looked for at every depth.
      const deep =
        given.isOn('Recurse') && /[*?]/.test(name ?? '') && name !== '*' && given.items('Path')?.length === 1;
      const found = deep
        ? glob(`${folder}/**/${name}`, session.call)
        : namedPaths({ ...use, input: use.input ?? ['.'] }).flatMap((path) => childrenOf(path, use));
      const kept = filtered(found, use).filter(
        (path) => !given.isOn(isFolder(session.call, path) ? 'File' : 'Directory'),
      );
      return given.items('Depth') || given.isOn('Name') || !found.every(isKnown) ? [UNKNOWN] : fullPaths(kept, use);
    },
  },
  'Get-Item': {
    aliases: 'gi',
    positional: 'Path',
    valued: PATHS,
    switches: 'Force',
    run: (use) => fullPaths(pathsOf(use), use),
  },
  'Resolve-Path': {
    aliases: 'rvpa',
    positional: 'Path',
    valued: LITERAL,
    run: (use) => fullPaths(namedPaths(use), use),
  },
  'Join-Path': {
    positional: 'Path|PSPath ChildPath AdditionalChildPath',
    switches: 'Resolve',
    run({ given, input }) {
      const rest = [given.items('ChildPath') ?? [], given.items('AdditionalChildPath') ?? [], given.extra].flat();
      return (given.items('Path') ?? input ?? []).map((path) => joined([path, ...rest], '/'));
    },
  },
  'Get-Location': { aliases: 'gl pwd', run: ({ session }) => session.get('pwd') },
  'Set-Location': {
    aliases: 'cd chdir sl',
    positional: 'Path',
    valued: `${LITERAL} StackName`,
    switches: 'PassThru',
    run: changeFolder,
  },
  'Push-Location': {
    aliases: 'pushd',
    positional: 'Path',
    valued: `${LITERAL} StackName`,
    switches: 'PassThru',
    run(use) {
      use.session.folders.push(use.session.cwd);
      changeFolder({ ...use, input: use.input ?? ['.'] });
    },
  },
  'Pop-Location': {
    aliases: 'popd',
    run({ session }) {
      if (session.folders.length) session.cwd = session.folders.pop();
    },
  },
};
