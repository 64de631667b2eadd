// Masking, in the real client.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { walkFiles } from '../../src/shared/files.ts';
import { bashStep, runClient, writeStep } from '../support/real-client.ts';
import { installedHome, scratchDir } from '../support/scratch.ts';
import { secrets } from '../support/secrets.ts';
import { worlds } from '../support/worlds.ts';

const IN_KEY_FILE = ['orange', 'Tree', '42'].join('-');
const IN_ENVIRONMENT = ['blue', 'River', '17'].join('-');
const ALL = [secrets.stripe_key, IN_KEY_FILE, IN_ENVIRONMENT];

async function run(steps, args = []) {
  const home = await installedHome();
  const { dir: cwd } = worlds.ready(join(scratchDir(), 'shop')).put({
    '.env': `DB_PASSWORD=${IN_KEY_FILE}\n`,
    'docs/setup.md': `# Setup\n\nUse ${secrets.stripe_key} here.\n\nThe end.\n`,
    'dist/print.js': `import { readFileSync } from 'node:fs';
      console.log('line\\n'.repeat(process.argv[3] ?? 0), readFileSync('docs/setup.md') + readFileSync('.env', 'utf8').slice(12));
      console.error(process.env.SHOP_TOKEN);
      process.exitCode = process.argv[2];`,
  });
  const { results, requests } = await runClient({
    home,
    cwd,
    script: steps(cwd),
    args,
    env: { SHOP_TOKEN: IN_ENVIRONMENT },
  });
  const files = [...walkFiles(join(home, '.claude/projects')), join(home, '.claude/strut/audit.jsonl')];
  const kept = [JSON.stringify(requests), ...files.map((path) => readFileSync(path, 'utf8'))];
  const leaks = ALL.flatMap((secret, at) =>
    kept.flatMap((text, file) => (text.includes(secret) ? `${at} in ${files[file - 1] ?? 'a request'}` : [])),
  );
  return { results, leaks, setup: readFileSync(join(cwd, 'docs/setup.md'), 'utf8') };
}

test('a secret that a tool gives is in no request and no transcript', { timeout: 120_000 }, async () => {
  const { results, leaks } = await run((cwd) => [
    bashStep('node dist/print.js 0'),
    bashStep('node dist/print.js 3'),
    bashStep('env'),
    { tool: 'Read', input: { file_path: join(cwd, 'docs/setup.md') } },
    bashStep('node dist/print.js 0 20000'),
  ]);
  expect(leaks).toEqual([]);
  expect(results.map(({ isError }) => isError)).toEqual([false, true, false, false, false]);
  expect(results[0].text).toMatch(/Use \[masked\] here.*The end\.\s+\[masked\]\s+\[masked\]/s);
  expect(results[1].text).toMatch(/^Exit code 3.*Use \[masked\] here/s);
  expect(results[2].text).toMatch(/^SHOP_TOKEN=\[masked\]$/m);
  expect(results[3].text).toContain('Use [masked] here.');
});

test('the output of a command in the background is masked when it is read', { timeout: 120_000 }, async () => {
  const { results, leaks } = await run(() => (results) => {
    const file = /\/\S+\.output/.exec(results[0]?.text ?? '')?.[0];
    return [
      { tool: 'Bash', input: { command: 'node dist/print.js 0', run_in_background: true } },
      bashStep(`until grep -q 'The end' ${file}; do sleep 0.1; done`),
      { tool: 'Read', input: { file_path: file } },
    ][results.length];
  });
  expect(results[2].text).toContain('Use [masked] here.');
  expect(leaks).toEqual([]);
});

test('a masked file can be edited, but the mask cannot be written over the value', { timeout: 120_000 }, async () => {
  const { results, leaks, setup } = await run((cwd) => {
    const file_path = join(cwd, 'docs/setup.md');
    return [
      { tool: 'Read', input: { file_path } },
      writeStep(file_path, '# Setup\n\nUse [masked] here.\n'),
      { tool: 'Edit', input: { file_path, old_string: 'The end.', new_string: 'Done.' } },
    ];
  });
  expect(results).toMatchObject([
    { isError: false },
    { text: expect.stringContaining('[secret-scan]') },
    { isError: false },
  ]);
  expect(setup).toBe(`# Setup\n\nUse ${secrets.stripe_key} here.\n\nDone.\n`);
  expect(leaks).toEqual([]);
});

test('without the module, a command that is likely to print one is masked', { timeout: 120_000 }, async () => {
  const off = ['--settings', JSON.stringify({ enabledPlugins: { 'strut@skills-dir': false } })];
  const { results } = await run(() => [bashStep('env'), bashStep('env | grep SHOP | cut -d= -f2')], off);
  expect(results[0].text).toMatch(/^SHOP_TOKEN=\[masked\]$/m);
  expect(results[1].text).toBe('[masked]');
});
