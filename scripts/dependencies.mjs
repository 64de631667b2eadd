// Installs what is missing or outdated in node_modules. Plain JavaScript, since nothing can compile TypeScript yet.
//   (none)    what the build needs, and the SQLite addon
//   --dev     all of the lock file
//   --bundle  what the build needs, with nothing compiled
//   --addon   only the addon, which is all that the npm package needs
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

/** Only tests and linters need these. The other devDependencies are bundled, or do the bundling. */
const TOOL = /^(?:@anthropic-ai\/|@biomejs\/|@types\/|(?:fast-check|knip|playwright-core|typescript|vitest)$)/;
/** An npm that runs this script hands down its own options. These are not meant for the npm started here. */
const OUTER_OPTION = /^npm_config_(?:global|location|prefix|dry_run|json|omit|allow_scripts|install_links)$/i;
const PROGRESS_MS = 10_000;
const COMPILES = 'Where SQLite has to be compiled, this takes a minute or two.';

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const modules = join(root, 'node_modules');
const readJson = (path) => JSON.parse(readFileSync(join(root, path), 'utf8'));
const removeAll = (path) => rmSync(path, { recursive: true, force: true });

function installedVersion(path) {
  try {
    return readJson(`${path}/package.json`).version;
  } catch {
    return undefined;
  }
}

const addonLoads = () =>
  spawnSync(process.execPath, ['-e', "require('better-sqlite3')(':memory:')"], { cwd: root }).status === 0;

/** Node's own headers spare node-gyp a download. */
function headers() {
  const prefix = dirname(dirname(process.execPath));
  return existsSync(join(prefix, 'include', 'node', 'node.h')) ? { npm_config_nodedir: prefix } : {};
}

function fail(message) {
  console.error(message);
  process.exit(1);
}

async function npm(doing, command, cwd = root) {
  console.log(doing);
  const started = Date.now();
  const progress = setInterval(() => console.log(`  ${Math.round((Date.now() - started) / 1000)} s`), PROGRESS_MS);
  const inherited = Object.entries(process.env).filter(([name]) => !OUTER_OPTION.test(name));
  // Through a shell, because npm is a script on Windows.
  const child = spawn(`npm ${command} --no-audit --no-fund --no-update-notifier 2>&1`, {
    cwd,
    env: { ...headers(), ...Object.fromEntries(inherited) },
    shell: true,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [output, [code]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  clearInterval(progress);
  if (code === 0) return;
  fail(
    `${output}\n\`npm ${command}\` failed in ${cwd}. It needs npm and its registry and, to compile SQLite, python3, make and a C++ compiler. Next: fix the cause above, then run this command again`,
  );
}

/** npm cannot leave out some devDependencies only, so it is given a manifest without the tools. */
async function installForBuild(dependencies, allowScripts) {
  const staging = join(root, 'generated', 'dependencies');
  removeAll(staging);
  mkdirSync(staging, { recursive: true });
  writeFileSync(join(staging, 'package.json'), JSON.stringify({ dependencies, allowScripts }));
  copyFileSync(join(root, 'package-lock.json'), join(staging, 'package-lock.json'));
  await npm('Installing dependencies.', 'ci --ignore-scripts --include=dev', staging);
  removeAll(modules);
  renameSync(join(staging, 'node_modules'), modules);
  removeAll(staging);
}

async function followLockFile(mode) {
  const { dependencies, devDependencies, allowScripts } = readJson('package.json');
  const all = Object.entries({ ...dependencies, ...devDependencies });
  const forBuild = Object.fromEntries(all.filter(([name]) => !TOOL.test(name)));
  const withTools =
    mode === '--dev' || all.some(([name]) => TOOL.test(name) && installedVersion(`node_modules/${name}`));
  const isWanted = (path) => withTools || forBuild[path.replace('node_modules/', '')] || installedVersion(path);
  const [outdated] =
    Object.entries(readJson('package-lock.json').packages).find(
      ([path, { optional, version }]) => path && !optional && isWanted(path) && installedVersion(path) !== version,
    ) ?? [];

  if (!outdated) return;
  if (isLinked) console.error(`${outdated} differs from the lock file. node_modules is a link, so it is left alone.`);
  else if (withTools) await npm(`Installing dependencies. ${COMPILES}`, 'ci --include=dev');
  else await installForBuild(forBuild, allowScripts);
}

async function buildAddon() {
  if (isLinked || addonLoads()) return;
  await npm(`Setting up SQLite for Node ${process.version}. ${COMPILES}`, 'rebuild better-sqlite3');
  if (addonLoads()) return;
  fail(
    `npm did not build the SQLite addon, as happens with its setting ignore-scripts. Next: run \`npm rebuild better-sqlite3 --ignore-scripts=false\` in ${root}, then run this command again`,
  );
}

const [mode] = process.argv.slice(2);
const isLinked = lstatSync(modules, { throwIfNoEntry: false })?.isSymbolicLink();
if (mode !== '--addon') await followLockFile(mode);
if (mode !== '--bundle') await buildAddon();
