// Installs what is missing or outdated in node_modules. Plain JavaScript, since nothing can compile TypeScript yet.
//   (none)  what the build needs
//   --dev   all of the lock file
// Neither builds the SQLite addon, which src/commands/install/sqlite-addon.ts does for a Node that needs it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

/** Only tests and linters need these. The other devDependencies are bundled, or do the bundling. */
const TOOL = /^(?:@anthropic-ai\/|@biomejs\/|@types\/|(?:fast-check|knip|playwright-core|typescript|vitest)$)/;
/** When npm runs this script, it passes its options in the environment. These must not reach the npm started here. */
const OUTER_OPTION = /^npm_config_(?:global|location|prefix|dry_run|json|omit|allow_scripts|install_links)$/i;
/** better-sqlite3 13 requires a newer Node than 20. It is installed there anyway, in case Node is upgraded later. */
const CLEAN_INSTALL = 'ci --ignore-scripts --include=dev --no-engine-strict';
const PROGRESS_MS = 10_000;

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

async function npm(message, command, cwd = root) {
  console.log(message);
  const started = Date.now();
  const progress = setInterval(() => console.log(`  ${Math.round((Date.now() - started) / 1000)} s`), PROGRESS_MS);
  const inherited = Object.entries(process.env).filter(([name]) => !OUTER_OPTION.test(name));
  // Through a shell, because npm is a script on Windows.
  const child = spawn(`npm ${command} --no-audit --no-fund --no-update-notifier 2>&1`, {
    cwd,
    env: Object.fromEntries(inherited),
    shell: true,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [output, [code]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  clearInterval(progress);
  if (code === 0) return;
  console.error(
    `${output}\n\`npm ${command}\` failed in ${cwd}. It needs npm and its registry. Next: fix the cause above, then run this command again`,
  );
  process.exit(1);
}

/** npm cannot leave out some devDependencies only, so it is given a manifest without the tools. */
async function installForBuild(dependencies) {
  const staging = join(root, 'generated', 'dependencies');
  removeAll(staging);
  mkdirSync(staging, { recursive: true });
  writeFileSync(join(staging, 'package.json'), JSON.stringify({ dependencies }));
  copyFileSync(join(root, 'package-lock.json'), join(staging, 'package-lock.json'));
  await npm('Installing dependencies.', CLEAN_INSTALL, staging);
  removeAll(modules);
  renameSync(join(staging, 'node_modules'), modules);
  removeAll(staging);
}

/** Only the allowed scripts run. An older npm would run them all, and so start a compiler for better-sqlite3. */
async function installAll(allowScripts) {
  await npm('Installing dependencies.', CLEAN_INSTALL);
  const allowed = Object.keys(allowScripts).filter((name) => allowScripts[name]);
  await npm('Setting them up.', `rebuild ${allowed.join(' ')}`);
}

async function syncWithLockFile(mode) {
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
  else if (withTools) await installAll(allowScripts);
  else await installForBuild(forBuild);
}

const isLinked = lstatSync(modules, { throwIfNoEntry: false })?.isSymbolicLink();
await syncWithLockFile(process.argv[2]);
