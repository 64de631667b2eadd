import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { findRunningResident, stopResident } from '../../src/hook/resident/address.ts';
import { walkFiles } from '../../src/shared/files.ts';
import { inProject, moduleText, putGlobal, refusing, sceneWith } from '../support/custom-modules.ts';
import { fireInstalled } from '../support/installed-hooks.ts';
import { bashStep, runClient, writeStep } from '../support/real-client.ts';
import { installedHome } from '../support/scratch.ts';
import { secrets } from '../support/secrets.ts';

const PATIENT = { timeout: 30_000, interval: 100 };

function isRunning(pid) {
  try {
    return process.kill(pid, 0) && !/\) Z/.test(existsSync('/proc') ? readFileSync(`/proc/${pid}/stat`, 'utf8') : '');
  } catch {
    return false;
  }
}

test('in the resident an edit counts from the next call, and no process is left behind', async () => {
  const { home, dir } = sceneWith({}, await installedHome());
  const strutDir = join(home, '.claude/strut');
  const ask = async (version) => {
    const check = `return refuse('v${version} ' + process.pid + ' ' + process.ppid, 'stop'); // ${secrets.github_token}`;
    putGlobal(home, { 'mine.ts': moduleText('mine', check) });
    const call = { tool_name: 'Bash', tool_input: { command: 'ls' } };
    const { text } = await fireInstalled(home, { hook_event_name: 'PreToolUse', session_id: 'a', cwd: dir, ...call });
    const [, said, pid, parent] = /v(\d) (\d+) (\d+)/.exec(text).map(Number);
    expect(said).toBe(version);
    return { pid, parent };
  };
  const cold = await ask(1);
  await vi.waitFor(() => expect(findRunningResident(strutDir)).toBeDefined(), PATIENT);
  const warm = await ask(2);
  expect(warm.parent).toBe(findRunningResident(strutDir).pid);
  expect(await ask(2)).toEqual(warm);
  const edited = await ask(3);
  await vi.waitFor(
    () => expect([cold, warm, edited].map(({ pid }) => isRunning(pid))).toEqual([false, false, true]),
    PATIENT,
  );
  stopResident(strutDir);
  await vi.waitFor(() => expect(isRunning(edited.pid)).toBe(false), PATIENT);
  for (const file of walkFiles(join(strutDir, 'parsed')))
    expect(readFileSync(file, 'utf8')).not.toContain(secrets.github_token);
});

test('a rule and a module refuse in the real client', async () => {
  const check = `for (const { files } of await context.changes())
      if ((await files[0].after())?.includes('lorem')) return refuse('No filler.', 'write the real text');`;
  const here = sceneWith(
    {
      '.strut.yml': 'rules: [{ id: frozen, paths: docs/, message: The guide is frozen. }]',
      ...inProject({ 'no-filler.ts': moduleText('no-filler', check) }),
    },
    await installedHome(),
  );
  await here.person('trust');
  const script = [
    bashStep('sed -i s/Guide/Book/ docs/guide.md'),
    writeStep(join(here.dir, 'A.md'), 'lorem\n'),
    writeStep(join(here.dir, 'B.md'), 'Real.\n'),
    bashStep('echo > .strut/modules/no-filler.ts'),
  ];
  const { results } = await runClient({ home: here.home, cwd: here.dir, script });
  expect(results.map(({ isError }) => isError)).toEqual([true, true, false, true]);
  expect(results[0].text).toContain('[frozen] The guide is frozen. Next: leave docs/guide.md alone');
  expect(results[1].text).toContain('[no-filler] No filler. Next: write the real text');
  expect(here.repo.ask('status', '--porcelain', 'docs', '.strut', 'A.md', 'B.md')).toBe('?? B.md');
});

test.concurrent.each(['await new Promise(() => {});', 'await null; for (;;);'])('%s is ended', async (code) => {
  const here = sceneWith();
  putGlobal(here.home, { 'bad.ts': moduleText('bad', code), 'good.ts': refusing('good') });
  here.extraEnv.STRUT_MODULE_TIMEOUT_SECONDS = '4';
  const { text } = await here.askWrite('docs/a.md');
  expect(text).toMatch(/bad\.ts gave no answer in 4 seconds.*\[good\] No\./s);
});
