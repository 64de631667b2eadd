import {
  appendFileSync,
  closeSync,
  existsSync,
  openSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { auditLogPath } from '../../../../src/project/store/log-files.ts';
import { databasePath } from '../../../../src/project/store/store-errors.ts';
import { emptyStore } from '../../../support/stores.ts';
import { Machine, MODES, PATIENT } from './machine.ts';

/** Violations are still refused, and reading, prompts and Stop go through. Gives all that the person was told. */
async function stillWorks(machine: Machine): Promise<string> {
  expect((await machine.call('Bash', { command: 'git stash clear' })).gates).toContain('danger');
  const answers = [
    await machine.call('Read', { file_path: 'README.md' }),
    await machine.call('Bash', { command: 'strut log' }),
    await machine.fire('SessionStart', { source: 'resume' }),
    await machine.fire('UserPromptSubmit', { prompt: 'hello' }),
    await machine.fire('Stop', { stop_hook_active: true }),
  ];
  expect(answers.map(({ decision }) => decision)).toEqual(Array(5).fill('pass'));
  for (const line of machine.mode === 'cold' ? ['log', 'stats', 'log --verify'] : [])
    expect(await machine.strut(line), line).toMatchObject({ code: 0 });
  return answers.map(({ notice }) => notice ?? '').join('\n');
}

async function followAdvice(machine: Machine, text: string): Promise<void> {
  const [, command] = /: `((?:chmod|strut doctor) [^`]+)`/.exec(text) ?? [];
  expect(command, text).toBeDefined();
  await machine.shell(`PATH=~/.local/bin:$PATH; ${command}`);
}

/** All is as before: a call is logged in silence, nothing earlier is lost, and both stores agree. */
async function hasRecovered(machine: Machine): Promise<void> {
  await machine.strut('on');
  await machine.fire('UserPromptSubmit', { prompt: 'takes what is still owed' });
  expect(await machine.write('src/after.js')).toMatchObject({ decision: 'pass', notice: undefined });
  await machine.logged('src/after.js');
  expect((await machine.fire('SessionStart', { source: 'resume' })).notice).toBeUndefined();
  const report = JSON.parse((await machine.strut('log --verify --json')).stdout);
  expect(report).toMatchObject({ problems: [], comparedWithDatabase: true });
  const rows = (await emptyStore(machine.dir).db()).prepare('SELECT record FROM events').pluck().all();
  expect(rows).toHaveLength(report.entries);
  expect(rows.join()).toContain('src/first.js');
}

async function waysOutWork(machine: Machine): Promise<void> {
  expect(await machine.strut('waive danger --for 1h --reason test')).toMatchObject({ code: 0 });
  expect((await machine.call('Bash', { command: 'git stash clear' })).decision).toBe('pass');
  expect((await machine.fire('UserPromptSubmit', { prompt: 'strut off', source: 'user' })).notice).toContain(
    'strut is off',
  );
}

/** Every page but the first, so that the file opens and then fails. */
async function damagePages(machine: Machine): Promise<void> {
  const store = emptyStore(machine.dir);
  (await store.db()).pragma('wal_checkpoint(TRUNCATE)');
  store.close();
  const path = databasePath(machine.dir);
  const fd = openSync(path, 'r+');
  writeSync(fd, Buffer.alloc(statSync(path).size - 4096, 'x'), 0, undefined, 4096);
  closeSync(fd);
}

describe.each(MODES)('%s', (mode) => {
  test('a full disk', async ({ skip }) => {
    const machine = new Machine(mode);
    if (!machine.mountDisk()) return skip('Mounting a file system is not permitted here.');
    await machine.start();
    await machine.strut('waive docs --for 1h --reason before');
    const filler = join(machine.home, 'filler');
    expect(() => writeFileSync(filler, Buffer.alloc(128 << 20))).toThrow(/ENOSPC/);
    // The log's last block has room for a few more.
    let told = '';
    for (let n = 0; n < 20 && !told.includes('audit.jsonl'); n++) {
      const { decision, notice = '' } = await machine.write(`src/${n}.js`);
      expect(decision).toBe('pass');
      told += notice;
    }
    expect(told).toMatch(/audit\.jsonl \(ENOSPC.*Free some space/);
    await stillWorks(machine);
    // The end of a turn removes its notes, which frees a little room.
    expect(() => appendFileSync(filler, Buffer.alloc(1 << 20))).toThrow(/ENOSPC/);
    expect(await machine.strut('waive docs --for 1h --reason after')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Free some space'),
    });
    expect(await machine.strut('verify test')).toMatchObject({ stderr: expect.stringMatching(/Free some|has room/) });
    expect(await machine.strut('off --all')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('not be logged'),
    });
    expect((await machine.call('Bash', { command: 'git stash clear' })).decision).toBe('pass');
    rmSync(filler);
    expect((await machine.strut('status')).stdout).toContain('before');
    await hasRecovered(machine);
  });

  test('a read-only folder', async () => {
    const machine = await new Machine(mode).start();
    await machine.shell('chmod -R a-w ~/.claude/strut');
    const told = await stillWorks(machine);
    expect(told).toMatch(/audit\.jsonl \(EACCES/);
    const advice = { code: 1, stderr: expect.stringContaining('chmod -R') };
    expect(await machine.strut('waive danger --for 1h --reason test')).toMatchObject(advice);
    expect(await machine.strut('off')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/chmod.*disableAllHooks/),
    });
    await followAdvice(machine, told);
    await waysOutWork(machine);
    await hasRecovered(machine);
  });

  test('a read-only database', async () => {
    const machine = await new Machine(mode).start();
    await machine.shell('chmod a-w ~/.claude/strut/strut.db*');
    await machine.restart();
    const { decision, notice } = await machine.write('src/during.js');
    await machine.logged('src/during.js');
    const told = `${notice}${await stillWorks(machine)}`;
    expect([decision, told]).toEqual(['pass', expect.stringMatching(/strut\.db \(.*readonly/)]);
    await waysOutWork(machine);
    await followAdvice(machine, told);
    await hasRecovered(machine);
  });

  test.each<[string, (machine: Machine) => unknown]>([
    ['is no database', (machine) => machine.shell('cd ~/.claude/strut; rm strut.db-*; yes | head -c 9000 > strut.db')],
    ['has damaged pages', damagePages],
  ])('a database that %s', async (_, damage) => {
    const machine = await new Machine(mode).start();
    await damage(machine);
    await machine.restart();
    // Session one is editing this checkout, which only the database knows.
    const switched = await machine.call('Bash', { command: 'git switch -c fix/other' }, { session: 'two' });
    await machine.logged('fix/other');
    const next = await machine.call('Read', { file_path: 'README.md' });
    const told = `${switched.text}${switched.notice}${next.notice}`;
    expect(told).toMatch(/strut\.db \(.*Move the file aside/);
    expect(await machine.strut('verify test')).toMatchObject({
      stderr: expect.stringContaining('Move the file aside'),
    });
    await stillWorks(machine);
    expect((await machine.fire('Stop')).notice).toContain('Move the file aside');
    await waysOutWork(machine);
    await followAdvice(machine, told);
    await hasRecovered(machine);
  });

  test('a torn last line is passed over, and a tail that is cut there is not', async () => {
    const machine = await new Machine(mode).start();
    await machine.fire('UserPromptSubmit', { prompt: 'waits for the last entry' });
    appendFileSync(auditLogPath(machine.dir), Buffer.from('{"v":1,"seq":4,"summary":"é').subarray(0, -1));
    expect(await machine.strut('log --verify')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('1 unreadable line'),
    });
    await hasRecovered(machine);
    await machine.fire('UserPromptSubmit', { prompt: 'the last entry' });
    writeFileSync(auditLogPath(machine.dir), readFileSync(auditLogPath(machine.dir)).subarray(0, -30));
    expect(await machine.strut('log --verify')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('from the end'),
    });
    await machine.call('Bash', { command: 'git stash clear' });
    expect((await machine.strut('log --verify')).code).toBe(1);
  });
});

test('a write that a limit on file size cuts short is told, and leaves a log that verifies', async () => {
  const machine = await new Machine('cold').start();
  const blocks = Math.floor(statSync(auditLogPath(machine.dir)).size / 512) + 1;
  const { gates, notice } = await machine.call(
    'Bash',
    { command: `git stash clear # ${'long '.repeat(200)}` },
    { before: `ulimit -f ${blocks};` },
  );
  expect([gates, notice]).toEqual([['danger'], expect.stringMatching(/EFBIG.*Free some space/)]);
  expect(machine.log).not.toMatch(/\n$/);
  await hasRecovered(machine);
});

test('an entry that fails after a warm reply is told at the next call, though the fault has passed', async () => {
  const machine = await new Machine('warm').start();
  await machine.shell('chmod a-w ~/.claude/strut/audit.jsonl');
  const changed = () => statSync(machine.dir, { bigint: true }).mtimeNs;
  await sleep(20);
  const before = changed();
  expect(await machine.call('Read', { file_path: 'README.md' })).toMatchObject({ decision: 'pass', notice: undefined });
  // The log's lock has come and gone.
  await expect.poll(() => changed() > before && !existsSync(`${auditLogPath(machine.dir)}.lock`), PATIENT).toBe(true);
  await machine.shell('chmod u+w ~/.claude/strut/audit.jsonl');
  expect((await machine.fire('Stop', { stop_hook_active: true })).notice).toMatch(/audit-logger.*EACCES/);
  await hasRecovered(machine);
});
