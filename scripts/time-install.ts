// Times each way to install, with an empty HOME, an empty npm cache and no compiler, then runs the selftest.
// Usage: npm run bench:install -- NODE...
import { mkdirSync } from 'node:fs';
import { loadavg } from 'node:os';
import { delimiter, join } from 'node:path';
import { version } from '../package.json';
import { withTempFolder } from '../src/shared/temp-folder.ts';
import { cloneInto, output, registrySettings, WAYS, withoutCompiler } from '../tests/commands/install/machine.ts';
import { exec } from '../tests/support/programs.ts';

const LIMIT_MS = 600_000;
const DEV = 'install.sh --dev';

/** One row of the table. */
async function measure(dir: string, node: string, way: string, line: string, tarball: string): Promise<string[]> {
  const [home, cwd] = [join(dir, 'home'), cloneInto(join(dir, 'strut'))];
  mkdirSync(home);
  const prefix = join(dir, 'npm');
  const PATH = [join(home, '.local/bin'), join(prefix, 'bin'), withoutCompiler(join(dir, 'bin'), node)].join(delimiter);
  const env = { ...registrySettings(), PATH, npm_config_prefix: prefix, TARBALL: tarball, TIMEFORMAT: '%R %U %S' };
  async function run(script: string): Promise<string> {
    const { code, stdout, stderr } = await exec('bash', ['-c', script], { home, cwd, env, timeout: LIMIT_MS });
    if (code !== 0) throw new Error(`${way} failed on ${node}:\n${stdout}${stderr}`);
    return stderr;
  }
  const times = (await run(`time { ${line}; }`)).trim().split('\n').at(-1) ?? '';
  const [wall = 0, user = 0, system = 0] = times.split(' ').map(Number);
  const figures = [wall, user + system, loadavg()[0] ?? 0].map((figure) => figure.toFixed(1));
  await run(way === DEV ? 'npm run -s build && node dist/strut.js selftest' : 'strut selftest');
  return [output(node, ['-v']).trim(), way, ...figures, 'passed'];
}

await withTempFolder(async (packing) => {
  output('npm', ['pack', '--silent', '--pack-destination', packing], cloneInto(join(packing, 'strut')));
  const tarball = join(packing, `strut-${version}.tgz`);
  console.log('| Node | Way | Wall, s | Processor, s | Load | Selftest |\n|---|---|---|---|---|---|');
  for (const node of process.argv.slice(2)) {
    for (const [way, line] of Object.entries({ ...WAYS, [DEV]: `bash ${DEV}` })) {
      const row = await withTempFolder((dir) => measure(dir, node, way, line, tarball));
      console.log(`| ${row.join(' | ')} |`);
    }
  }
});
