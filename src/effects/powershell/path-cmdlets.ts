import { posix } from 'node:path';
import { isFolderArg } from '../file-effects.ts';
import { glob } from '../glob.ts';
import { isKnown, UNKNOWN } from '../program-call.ts';
import { type Cmdlet, type CmdletCall, LITERAL_PATH_PARAMETER, PATH_PARAMETERS } from './cmdlet.ts';
import { applyPathFilters, childPaths, expandedPaths, filteredPaths } from './files.ts';
import { joinItems } from './session.ts';

const TAKES_LOCATION = { positional: 'Path', withValue: `${LITERAL_PATH_PARAMETER} StackName`, switches: 'PassThru' };

function changeFolder(cmd: CmdletCall): void {
  const { session, parameters } = cmd;
  const [path = joinItems(session.get('home'))] = expandedPaths(cmd);
  session.cwd = ['-', '+'].includes(parameters.text('Path') ?? '') ? undefined : session.call.locate(path);
}

const fullPaths = (paths: string[], { session }: CmdletCall) =>
  paths.map((path) => session.call.locate(path) ?? UNKNOWN);

export const PATH_CMDLETS: Record<string, Cmdlet> = {
  'Get-ChildItem': {
    aliases: 'dir gci',
    windowsOnlyAliases: 'ls',
    positional: 'Path Filter',
    withValue: `${LITERAL_PATH_PARAMETER} Include Exclude Depth Attributes`,
    switches: 'Recurse|s|r Force Name FollowSymlink Directory|ad File|af Hidden|ah|h ReadOnly|ar System|as',
    run(cmd) {
      const { parameters, session } = cmd;
      const path = session.normalizePath(parameters.text('Path') ?? '');
      const [folder, name] = [posix.dirname(path), posix.basename(path)];
      // With -Recurse, a wildcard in the last segment matches at every depth.
      const deep =
        parameters.isOn('Recurse') && /[*?]/.test(name) && name !== '*' && parameters.items('Path')?.length === 1;
      const found = deep
        ? glob(`${folder}/**/${name}`, session.call)
        : expandedPaths({ ...cmd, input: cmd.input ?? ['.'] }).flatMap((path) => childPaths(path, cmd));
      const isWanted = (path: string) => !parameters.isOn(isFolderArg(session.call, path) ? 'File' : 'Directory');
      const isUnknown = parameters.items('Depth') || parameters.isOn('Name') || !found.every(isKnown);
      return isUnknown ? [UNKNOWN] : fullPaths(applyPathFilters(found, cmd).filter(isWanted), cmd);
    },
  },
  'Get-Item': {
    aliases: 'gi',
    positional: 'Path',
    withValue: PATH_PARAMETERS,
    switches: 'Force',
    run: (cmd) => fullPaths(filteredPaths(cmd), cmd),
  },
  'Resolve-Path': {
    aliases: 'rvpa',
    positional: 'Path',
    withValue: LITERAL_PATH_PARAMETER,
    run: (cmd) => fullPaths(expandedPaths(cmd), cmd),
  },
  'Join-Path': {
    positional: 'Path|PSPath ChildPath AdditionalChildPath',
    switches: 'Resolve',
    run({ parameters, input }) {
      const children = ['ChildPath', 'AdditionalChildPath'].flatMap((name) => parameters.items(name) ?? []);
      const rest = [...children, ...parameters.unbound];
      return (parameters.items('Path') ?? input ?? []).map((path) => joinItems([path, ...rest], '/'));
    },
  },
  'Get-Location': { aliases: 'gl pwd', run: ({ session }) => session.get('pwd') },
  'Set-Location': { ...TAKES_LOCATION, aliases: 'cd chdir sl', run: changeFolder },
  'Push-Location': {
    ...TAKES_LOCATION,
    aliases: 'pushd',
    run(cmd) {
      cmd.session.locationStack.push(cmd.session.cwd);
      changeFolder({ ...cmd, input: cmd.input ?? ['.'] });
    },
  },
  'Pop-Location': {
    aliases: 'popd',
    run({ session }) {
      if (session.locationStack.length) session.cwd = session.locationStack.pop();
    },
  },
};
