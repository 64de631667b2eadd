// Gives a copy a Python environment of its own, where the person's is not inside the project.
import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import type { Env } from '../../../shared/caller.ts';
import { listDir, readText, resolveRealPath, statOf } from '../../../shared/files.ts';
import { tryParseJson } from '../../../shared/json.ts';
import { shellJoin, shellQuote, splitLines } from '../../../shared/text.ts';
import { spawnBash } from '../spawn-bash.ts';
import type { DependencyCopier } from './dependency-copier.ts';
import type { PathRelocator } from './path-relocator.ts';
import { isVirtualEnv } from './untracked.ts';

/** These keep an environment elsewhere under a name made from the project's path, so they would not find it from a copy. */
const MANAGERS = { 'poetry.lock': 'poetry env info --path', 'Pipfile.lock': 'pipenv --venv' };

/** Makes an empty virtual environment, and prints where it and the interpreter keep packages and scripts. */
const CREATE = `
import glob, json, os, site, sys, sysconfig, venv
venv.create(sys.argv[1], symlinks=True)
user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
print(json.dumps({
  "own": glob.glob(glob.escape(sys.argv[1]) + "/lib/*/site-packages")[0],
  "packages": user + site.getsitepackages(),
  "scripts": [site.getuserbase() + "/bin", sysconfig.get_path("scripts")],
  "python": os.path.realpath(sys.executable),
}))`;

interface Interpreter {
  own: string;
  packages: string[];
  scripts: string[];
  python: string;
}

async function lastLineOf(line: string, cwd: string, env: Env): Promise<string | undefined> {
  let output = '';
  const onOutput = (text: string) => {
    output += text;
  };
  const { exitCode } = await spawnBash(line, { cwd, env, seconds: 60, onOutput });
  return exitCode === 0 ? splitLines(output).at(-1) : undefined;
}

/** The virtual environment that the caller's variables, or the project's package manager, would use. */
async function chosenEnvironment(root: string, env: Env): Promise<string | undefined> {
  const onPath = env.PATH?.split(delimiter).find((dir) => statOf(join(dir, 'python3')));
  const named = [env.UV_PROJECT_ENVIRONMENT, env.VIRTUAL_ENV, onPath && dirname(onPath)];
  const active = named.flatMap((dir) => (dir ? resolve(root, dir) : [])).find(isVirtualEnv);
  const [, question] = Object.entries(MANAGERS).find(([lockfile]) => statOf(join(root, lockfile))) ?? [];
  const dir = active ?? (question && (await lastLineOf(question, root, env)));
  return dir && isVirtualEnv(dir) ? resolveRealPath(dir) : undefined;
}

/** Scripts name their interpreter, and would pass the new environment by. */
function copyScripts({ scripts, python }: Interpreter, bin: string): void {
  for (const file of scripts.flatMap((dir) => listDir(dir).map(({ name }) => join(dir, name)))) {
    const named = /^#!\s*(\/\S+)/.exec(readText(file, 512) ?? '')?.[1];
    if (!named || resolveRealPath(named) !== python || statOf(join(bin, basename(file)))) continue;
    const script = `#!/bin/sh\nexec ${shellJoin(join(bin, 'python3'), file)} "$@"\n`;
    writeFileSync(join(bin, basename(file)), script, { mode: statSync(file).mode });
  }
}

/**
 * For packages installed in the interpreter itself, in the user's site or with conda: an environment that reads them,
 * takes all new installs, and has editable installs that lead to the copy.
 */
async function overlay(dir: string, root: string, env: Env, relocation: PathRelocator): Promise<string | undefined> {
  if (isVirtualEnv(dir) && statOf(join(dir, 'complete'))) return dir;
  rmSync(dir, { recursive: true, force: true });
  mkdirSync(dir, { recursive: true });
  // In the project, where pyenv picks its version, but without the project's modules on the path.
  const script = `import sys; del sys.path[0]${CREATE}`;
  const found: Interpreter | undefined = tryParseJson(
    await lastLineOf(`python3 -B -c ${shellQuote(script)} ${shellQuote(dir)}`, root, env),
  );
  if (!found) return undefined;
  // Python does not read the .pth files of a folder that a .pth file names, so only the re-pointed ones count.
  writeFileSync(join(found.own, '00-installed.pth'), `${found.packages.join('\n')}\n`);
  for (const folder of found.packages.toReversed()) {
    for (const { name } of listDir(folder).filter((it) => /\.(pth|egg-link)$|^_.*\.py$/.test(it.name))) {
      const text = readText(join(folder, name)) ?? '';
      const moved = relocation.relocateText(text);
      if (moved !== text || name.endsWith('.pth')) writeFileSync(join(found.own, name), moved);
    }
  }
  copyScripts(found, join(dir, 'bin'));
  writeFileSync(join(dir, 'complete'), '');
  return dir;
}

/** Gives the folder of the environment to activate in the copy. The project's own `.venv` needs none. */
export async function preparePythonVenv(
  root: string,
  env: Env,
  { copier, support, hasOwn }: { copier: DependencyCopier; support: string; hasOwn: boolean },
): Promise<string | undefined> {
  const chosen = await chosenEnvironment(root, env);
  if (chosen) return copier.relocator.relocatePath(chosen) ?? copier.add(chosen);
  return hasOwn ? undefined : overlay(join(support, 'python'), root, env, copier.relocator);
}
