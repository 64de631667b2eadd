// Brings node_modules in line with the lock file. Plain JavaScript, since nothing can compile TypeScript yet.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

const PROGRESS_MS = 10_000;
const root = dirname(dirname(fileURLToPath(import.meta.url)));
const readJson = (path) => JSON.parse(readFileSync(join(root, path), 'utf8'));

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

async function npm(doing, command) {
  console.log(`${doing}. Where SQLite has to be compiled, this takes a minute or two.`);
  const started = Date.now();
  const progress = setInterval(() => console.log(`  ${Math.round((Date.now() - started) / 1000)} s`), PROGRESS_MS);
  // Through a shell, because npm is a script on Windows.
  const child = spawn(`npm ${command} --no-audit --no-fund --no-update-notifier 2>&1`, {
    cwd: root,
    env: { ...headers(), ...process.env },
    shell: true,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [output, [code]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  clearInterval(progress);
  if (code === 0) return;
  fail(
    `${output}\n\`npm ${command}\` failed. It needs npm and its registry and, to compile SQLite, python3, make and a C++ compiler. Next: fix the cause above, then run this command again`,
  );
}

const locked = Object.entries(readJson('package-lock.json').packages).filter(([path, it]) => path && !it.optional);
const withDev = process.argv.includes('--dev') || locked.some(([path, { dev }]) => dev && installedVersion(path));
const outdated = locked.find(([path, { dev, version }]) => (withDev || !dev) && installedVersion(path) !== version);

if (lstatSync(join(root, 'node_modules'), { throwIfNoEntry: false })?.isSymbolicLink()) {
  if (outdated)
    console.error(`${outdated[0]} differs from the lock file. node_modules is a link, so it is left alone.`);
} else if (outdated) {
  await npm('Installing dependencies', withDev ? 'ci --include=dev' : 'ci --omit=dev');
} else if (!addonLoads()) {
  await npm(`Rebuilding SQLite for Node ${process.version}`, 'rebuild better-sqlite3');
}
