// The native part of better-sqlite3: its files, whether it loads, and building it where no prebuilt one fits.
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, join } from 'node:path';
import { dependencies, devDependencies } from '../../../package.json';
import { SQLITE_13_NODE_API, usesSqlite13 } from '../../project/store/sqlite.ts';
import type { Env } from '../../shared/caller.ts';
import { errorCode, Refused } from '../../shared/errors.ts';
import { isSymlink, statOf } from '../../shared/files.ts';
import { reinstallAdvice } from '../../shared/install-source.ts';
import { runProcessSync } from '../../shared/processes.ts';
import { withTempFolder } from '../../shared/temp-folder.ts';
import { writeFileAtomic } from '../../shared/write-files.ts';

const V12 = { name: 'better-sqlite3', version: devDependencies['better-sqlite3'], buildScript: 'install' };
const V13 = { name: 'better-sqlite3-13', version: dependencies['better-sqlite3-13'], buildScript: 'build-release' };
const IN_USE = usesSqlite13 ? V13 : V12;

/** Where either version's build leaves its addon. */
export const BUILT_ADDON = 'build/Release/better_sqlite3.node';

const builtPath = ({ name }: typeof IN_USE): string => `node_modules/${name}/${BUILT_ADDON}`;

/** Where the addon that was built for this Node belongs, in a clone, an npm package or a runtime. */
export const ADDON_PATH = builtPath(IN_USE);

/** A path inside a runtime, and the file or folder that has its content. */
export type RuntimeFile = [path: string, source: string];

/** The addon's files under `root`. Version 13 is included even if this Node cannot load it, for a later upgrade of Node. */
export function addonFiles(root: string): RuntimeFile[] {
  const { platform, arch } = process;
  const prebuilt = [platform, `${platform}musl`].map((system) => `prebuilds/${system}-${arch}.node`);
  const dir = packageFolder(V13.name, root);
  const inPackage = (part: string): RuntimeFile => [`node_modules/${V13.name}/${part}`, join(dir, part)];
  return [
    ...['package.json', 'LICENSE', 'lib', ...prebuilt, BUILT_ADDON].map(inPackage),
    [builtPath(V12), join(root, builtPath(V12))],
  ];
}

function packageFolder(name: string, root: string): string {
  try {
    return dirname(createRequire(join(root, 'package.json')).resolve(`${name}/package.json`));
  } catch {
    throw new Refused(`The package ${name} is missing. Next: ${reinstallAdvice()}`);
  }
}

/** Why `node` cannot load the addon under `root`. Tried in a child process, as a mismatched addon can crash Node. */
export function addonLoadError(root: string, node: string, env: Env): string | undefined {
  const load = `process.versions.napi >= ${SQLITE_13_NODE_API} ? require('${V13.name}')() : require('./${builtPath(V12)}')`;
  const probe = `try { ${load} } catch (e) { console.log(e.code === 'MODULE_NOT_FOUND' ? 'it is not built' : e.message); process.exit(1) }`;
  const options = { cwd: root, env: { ...env, NODE_OPTIONS: undefined } };
  const { exitCode, signal, stdout, startError } = runProcessSync(node, ['-e', probe], options);
  if (exitCode === 0) return undefined;
  const cause = startError?.message ?? signal ?? stdout.replace(/\s+/g, ' ').trim().slice(0, 300);
  return `The SQLite addon does not load in ${node}: ${cause.replace(/\.$/, '')}.`;
}

/**
 * Runs `work` once there is an addon for this Node. If the one under `root` does not load, a new one is built and saved
 * there. If `root` cannot be written, `work` is given the path of the built file, which is deleted afterwards.
 */
export async function withAddon<T>(root: string, env: Env, work: (built?: string) => Promise<T>): Promise<T> {
  const loadError = addonLoadError(root, process.execPath, env);
  if (!loadError) return work();
  return withTempFolder((dir) => {
    buildAddon(dir, env, loadError);
    const built = join(dir, ADDON_PATH);
    return work(trySaveAddon(built, root) ? undefined : built);
  });
}

function trySaveAddon(built: string, root: string): boolean {
  // A linked node_modules belongs to another checkout.
  if (isSymlink(join(root, 'node_modules'))) return false;
  try {
    writeFileAtomic(join(root, ADDON_PATH), readFileSync(built));
    return true;
  } catch (error) {
    if (!errorCode(error)) throw error;
    return false;
  }
}

/** Fetches the package into the empty folder `dir`, and builds it there. */
function buildAddon(dir: string, env: Env, loadError: string): void {
  console.error(
    `Setting up SQLite for Node ${process.version}. Where it has to be compiled, this takes a minute or two.`,
  );
  const fail = (cause: string) =>
    new Refused(
      `${loadError}\n${cause}\nBuilding it needs npm and its registry, python3, make and a C++ compiler. Next: install those, or Node 22.14 or later, then run this command again`,
    );
  function npm(command: string, cwd: string): void {
    // Through a shell, because npm is a script on Windows.
    const line = `npm ${command} --no-global --no-update-notifier 2>&1`;
    const { exitCode, stdout, startError } = runProcessSync(line, [], { cwd, env: buildEnv(env), shell: true });
    if (exitCode !== 0) throw fail(startError?.message ?? stdout.trim().split('\n').slice(-20).join('\n'));
  }
  writeFileSync(join(dir, 'package.json'), JSON.stringify({ dependencies: { [IN_USE.name]: IN_USE.version } }));
  npm('install --ignore-scripts --prefer-offline --no-audit --no-fund', dir);
  npm(`run ${IN_USE.buildScript}`, join(dir, 'node_modules', IN_USE.name));
  const stillFails = addonLoadError(dir, process.execPath, env);
  if (stillFails) throw fail(stillFails);
}

/** npm builds for the first Node on PATH, so this one goes first. Its own headers, if any, save a download. */
function buildEnv(env: Env): Env {
  const bin = dirname(process.execPath);
  const hasHeaders = statOf(join(bin, '..', 'include', 'node', 'node.h'));
  return { ...env, ...(hasHeaders && { npm_config_nodedir: dirname(bin) }), PATH: [bin, env.PATH].join(delimiter) };
}
