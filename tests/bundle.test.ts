import { cpSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { ROOT } from './support/environment.ts';
import { bundle, type Exit, exec, scratchDir } from './support/scratch.ts';
import { worlds } from './support/worlds.ts';

const { dir: cwd } = worlds.main(join(scratchDir(), 'shop'));
const payload = JSON.stringify({
  session_id: 'one',
  cwd,
  hook_event_name: 'PreToolUse',
  tool_name: 'Bash',
  tool_input: { command: 'echo “x” > src/cart.js' },
});

describe('the hook answers the same when its caches are', () => {
  const CHUNKS = 'dist/chunks/hook';
  const copy = scratchDir();
  const call = () => exec(process.execPath, [join(copy, 'dist/hook.js')], { home: scratchDir(), input: payload });
  let usual: Exit;

  beforeAll(async () => {
    for (const part of ['dist/hook.js', 'dist/package.json', CHUNKS]) {
      cpSync(join(ROOT, part), join(copy, part), { recursive: true });
    }
    symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'));
    usual = await call();
    expect(usual.stdout + usual.stderr).toContain('[branch]');
  });

  test.each<[string, (cache: string, original: string) => void]>([
    ['missing', (cache) => rmSync(cache)],
    ['cut short', (cache, original) => writeFileSync(cache, readFileSync(original).subarray(0, 100))],
    ['not compiled code', (cache) => writeFileSync(cache, 'x'.repeat(500))],
  ])('%s', async (_, damage) => {
    const caches = readdirSync(join(ROOT, CHUNKS)).filter((name) => name.endsWith('.cache'));
    for (const name of caches) damage(join(copy, CHUNKS, name), join(ROOT, CHUNKS, name));
    expect(await call()).toEqual(usual);
  });
});

test('V8 accepts the caches that the build makes', async () => {
  const chunk = join(ROOT, 'dist/chunks/hook/hook.js');
  const probe = `const [source, cachedData] = process.argv.slice(1).map((path) => fs.readFileSync(path));
    new vm.Script(String(source), { cachedData }).cachedDataRejected`;
  const args = ['-p', probe, chunk, `${chunk}.${process.version}.cache`];
  expect((await exec(process.execPath, args, { home: scratchDir() })).stdout.trim()).toBe('false');
});

test('the hook waits for a payload that comes late, in pieces, through a pipe that does not block', async () => {
  const home = scratchDir();
  const script =
    '{ printf %s "$1"; sleep 0.5; printf %s "$2"; } | "$3" -e "process.stdin; require(process.argv[1])" "$4"';
  const args = ['-c', script, 'sh', payload.slice(0, 40), payload.slice(40), process.execPath, bundle('hook')];
  const { stdout, stderr } = await exec('sh', args, { home });
  expect(stdout + stderr).toContain('[branch]');
  expect(readFileSync(join(home, '.claude/strut/audit.jsonl'), 'utf8')).toContain('"decision":"deny"');
});
