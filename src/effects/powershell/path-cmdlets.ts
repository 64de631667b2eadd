import { posix } from 'node:path';
import { glob } from '../glob.ts';
import { isKnown, UNKNOWN } from '../program-call.ts';
import { isFolderArg } from '../programs/file-effects.ts';
import { type Cmdlet, type CmdletCall, LITERAL_PATH_PARAMETER, PATH_PARAMETERS } from './cmdlet.ts';
import { applyPathFilters, childPaths, expandedPaths, filteredPaths } from './files.ts';
import { joinItems } from './session.ts';

function changeFolder(use: CmdletCall): void {
  const { session, parameters: given } = use;
  const [path = joinItems(session.get('home'))] = expandedPaths(use);
  session.cwd = ['-', '+'].includes(given.text('Path') ?? '') ? undefined : session.call.locate(path);
}

const fullPaths = (paths: string[], { session }: CmdletCall) =>
  paths.map((path) => session.call.locate(path) ?? UNKNOWN);

export const PATH_CMDLETS: Record<string, Cmdlet> = {
  'Get-ChildItem': {
    aliases: 'dir gci',
    windowsOnlyAliases: 'ls',
    positional: 'Path Filter',
    valued: `${LITERAL_PATH_PARAMETER} Include Exclude Depth Attributes`,
    switches: 'Recurse|s|r Force Name FollowSymlink Directory|ad File|af Hidden|ah|h ReadOnly|ar System|as',
    run(use) {
      const { parameters: given, session } = use;
      const [folder, name] = [posix.dirname, posix.basename].map((part) =>
        part(session.normalizePath(given.text('Path') ?? '')),
      );
      // With -Recurse, a wildcard in last place is looked for at every depth.
      const deep =
        given.isOn('Recurse') && /[*?]/.test(name ?? '') && name !== '*' && given.items('Path')?.length === 1;
      const found = deep
        ? glob(`${folder}/**/${name}`, session.call)
        : expandedPaths({ ...use, input: use.input ?? ['.'] }).flatMap((path) => childPaths(path, use));
      const kept = applyPathFilters(found, use).filter(
        (path) => !given.isOn(isFolderArg(session.call, path) ? 'File' : 'Directory'),
      );
      return given.items('Depth') || given.isOn('Name') || !found.every(isKnown) ? [UNKNOWN] : fullPaths(kept, use);
    },
  },
  'Get-Item': {
    aliases: 'gi',
    positional: 'Path',
    valued: PATH_PARAMETERS,
    switches: 'Force',
    run: (use) => fullPaths(filteredPaths(use), use),
  },
  'Resolve-Path': {
    aliases: 'rvpa',
    positional: 'Path',
    valued: LITERAL_PATH_PARAMETER,
    run: (use) => fullPaths(expandedPaths(use), use),
  },
  'Join-Path': {
    positional: 'Path|PSPath ChildPath AdditionalChildPath',
    switches: 'Resolve',
    run({ parameters: given, input }) {
      const rest = [given.items('ChildPath') ?? [], given.items('AdditionalChildPath') ?? [], given.unbound].flat();
      return (given.items('Path') ?? input ?? []).map((path) => joinItems([path, ...rest], '/'));
    },
  },
  'Get-Location': { aliases: 'gl pwd', run: ({ session }) => session.get('pwd') },
  'Set-Location': {
    aliases: 'cd chdir sl',
    positional: 'Path',
    valued: `${LITERAL_PATH_PARAMETER} StackName`,
    switches: 'PassThru',
    run: changeFolder,
  },
  'Push-Location': {
    aliases: 'pushd',
    positional: 'Path',
    valued: `${LITERAL_PATH_PARAMETER} StackName`,
    switches: 'PassThru',
    run(use) {
      use.session.locationStack.push(use.session.cwd);
      changeFolder({ ...use, input: use.input ?? ['.'] });
    },
  },
  'Pop-Location': {
    aliases: 'popd',
    run({ session }) {
      if (session.locationStack.length) session.cwd = session.locationStack.pop();
    },
  },
};
