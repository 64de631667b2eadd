// Gives a copy a Python environment of its own, for projects whose environment is not inside the project.
import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { type Caller, projectCodeEnv } from '../../../shared/caller.ts';
import { listDir, readText, resolveRealPath, statOf } from '../../../shared/files.ts';
import { tryParseJson } from '../../../shared/json.ts';
import { shellJoin, shellQuote, splitLines } from '../../../shared/text.ts';
import { runProjectCode } from '../spawn-bash.ts';
import type { DependencyCopier } from './dependency-copier.ts';
import { isVirtualEnv } from './untracked.ts';

/** Commands that print a tool's environment. The tool finds it by the project's path, which differs in a copy. */
const VENV_PATH_COMMANDS = { 'poetry.lock': 'poetry env info --path', 'Pipfile.lock': 'pipenv --venv' };

/** Makes an empty virtual environment, and prints where it and the interpreter keep packages and scripts. */
const CREATE_VENV = `
import glob, json, os, site, sys, sysconfig, venv
venv.create(sys.argv[1], symlinks=True)
user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
print(json.dumps({
  "venvPackages": glob.glob(glob.escape(sys.argv[1]) + "/lib/*/site-packages")[0],
  "packages": user + site.getsitepackages(),
  "scripts": [site.getuserbase() + "/bin", sysconfig.get_path("scripts")],
  "python": os.path.realpath(sys.executable),
}))`;

interface PythonLayout {
  venvPackages: string;
  packages: string[];
  scripts: string[];
  python: string;
}

/** The last line that a command prints, or undefined if it fails. */
async function lastLineOf(line: string, cwd: string, caller: Caller): Promise<string | undefined> {
  let output = '';
  const onOutput = (text: string) => {
    output += text;
  };
  const { exitCode } = await runProjectCode(caller, line, { cwd, env: projectCodeEnv(caller), seconds: 60, onOutput });
  return exitCode === 0 ? splitLines(output).at(-1) : undefined;
}

/** The virtual environment that the caller's variables, or the project's package manager, would use. */
async function findActiveVenv(root: string, caller: Caller): Promise<string | undefined> {
  const env = projectCodeEnv(caller);
  const onPath = env.PATH?.split(delimiter).find((dir) => statOf(join(dir, 'python3')));
  const candidates = [env.UV_PROJECT_ENVIRONMENT, env.VIRTUAL_ENV, onPath && dirname(onPath)];
  const active = candidates.flatMap((dir) => (dir ? resolve(root, dir) : [])).find(isVirtualEnv);
  const [, command] = Object.entries(VENV_PATH_COMMANDS).find(([lockfile]) => statOf(join(root, lockfile))) ?? [];
  const dir = active ?? (command && (await lastLineOf(command, root, caller)));
  return dir && isVirtualEnv(dir) ? resolveRealPath(dir) : undefined;
}

/** Installed scripts start the original interpreter, so each gets a wrapper that uses the new environment. */
function wrapScripts({ scripts, python }: PythonLayout, bin: string): void {
  for (const file of scripts.flatMap((dir) => listDir(dir).map(({ name }) => join(dir, name)))) {
    const interpreter = /^#!\s*(\/\S+)/.exec(readText(file, 512) ?? '')?.[1];
    if (!interpreter || resolveRealPath(interpreter) !== python || statOf(join(bin, basename(file)))) continue;
    const script = `#!/bin/sh\nexec ${shellJoin(join(bin, 'python3'), file)} "$@"\n`;
    writeFileSync(join(bin, basename(file)), script, { mode: statSync(file).mode });
  }
}

/**
 * For packages that are installed system-wide, in the user's site or with conda. Creates a virtual environment in `dir`
 * that can import them, receives all new installs, and has its editable installs pointed at the copy.
 */
async function createOverlayVenv(caller: Caller, { originalRoot, dirs, relocator }: DependencyCopier) {
  const dir = join(dirs.supportDir, 'python');
  if (isVirtualEnv(dir) && statOf(join(dir, 'complete'))) return dir;
  rmSync(dir, { recursive: true, force: true });
  mkdirSync(dir, { recursive: true });
  // This runs in the project, so that pyenv picks its Python version, but must not import the project's modules.
  const script = `import sys; del sys.path[0]${CREATE_VENV}`;
  const layout: PythonLayout | undefined = tryParseJson(
    await lastLineOf(`python3 -B -c ${shellQuote(script)} ${shellQuote(dir)}`, originalRoot, caller),
  );
  if (!layout) return undefined;
  // Python ignores the .pth files in a folder that a .pth file adds, so only the rewritten copies below take effect.
  writeFileSync(join(layout.venvPackages, '00-installed.pth'), `${layout.packages.join('\n')}\n`);
  for (const folder of layout.packages.toReversed()) {
    for (const { name } of listDir(folder).filter((it) => /\.(pth|egg-link)$|^_.*\.py$/.test(it.name))) {
      const text = readText(join(folder, name)) ?? '';
      const rewritten = relocator.relocateText(text);
      if (rewritten !== text || name.endsWith('.pth')) writeFileSync(join(layout.venvPackages, name), rewritten);
    }
  }
  wrapScripts(layout, join(dir, 'bin'));
  writeFileSync(join(dir, 'complete'), '');
  return dir;
}

/** Returns the virtual environment to activate in the copy. One inside the project is copied as a dependency. */
export async function preparePythonVenv(caller: Caller, copier: DependencyCopier, hasProjectVenv: boolean) {
  const venv = await findActiveVenv(copier.originalRoot, caller);
  if (venv) return copier.relocator.relocatePath(venv) ?? copier.add(venv);
  return hasProjectVenv ? undefined : createOverlayVenv(caller, copier);
}
