import { realpathSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { auditLogPath } from '../../../src/project/store/log-files.ts';
import { DAY_MS } from '../../../src/shared/time.ts';
import { scene } from '../../support/scene.ts';
import { auditAt, removeDatabase } from '../../support/stores.ts';
import { logged } from './logged.ts';

test('shows this project, or all, up to a count', async () => {
  const { shop } = await logged('one', 'two');
  expect((await shop.person('log', '-n', '1')).stdout).toMatch(/^[\d-]{10} [\d:]{8} {2}deny {2}two \[branch\]\n$/);
  expect((await shop.person('log', '--all')).stdout).toMatch(/one.*\n.*two.*\n.*blog {2}workflow {2}elsewhere\n$/);
  expect(JSON.parse((await shop.person('log', '--json')).stdout)).toMatchObject([{ seq: 1 }, { seq: 2 }]);
});

test('filters by project, session, gate and time', async () => {
  const { shop, store, refusal } = await logged();
  await auditAt(store, Date.parse('2025-01-31T23:30Z'), refusal('late'));
  await auditAt(store, Date.now() - DAY_MS * 3, { ...refusal('other'), gates: ['docs'], session: 's', project: '/x' });
  await store.audit(refusal('now'));
  const cases: [string[], string, zone?: string][] = [
    [['--since', '2h'], 'now'],
    [['--all', '--since', '1 week ago', '--until', '1d'], 'other'],
    [['--since', '2025-01-31', '--until', '2025-01-31'], 'late'],
    [['--since', '2025-02-01 08:00', '--until', '2025-02-01'], 'late', 'Asia/Tokyo'],
    [['--until', '2025-01-31T23:00:00-01:00'], 'late'],
    [['--session', 's'], 'other'],
    [['--all', '--gate', 'docs'], 'other'],
    [['--project', '/srv/blog'], 'elsewhere'],
    [['--project', 'src', '--decision', 'deny'], 'late now'],
    [['--all', '--kind', 'workflow'], 'elsewhere'],
  ];
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const [args, expected, TZ = 'UTC'] of cases) {
    vi.stubEnv('TZ', TZ);
    const { stdout } = await shop.person('log', '--json', ...args);
    const summaries = JSON.parse(stdout).map(({ summary }: { summary: string }) => summary);
    expect(summaries.join(' '), args.join(' ')).toBe(expected);
  }
  expect((await shop.person('log', '--gate', 'brnch')).stdout).toContain('Did you mean `branch`?');
});

test('--since shows more than the usual count, as one JSON list', async () => {
  const { shop } = await logged(...Array(1001).fill('a'));
  expect(JSON.parse((await shop.person('log', '--since', '1h', '--json')).stdout)).toHaveLength(1001);
});

test.each([
  ['log -n many', /whole number/],
  ['log --since soon', /such as 30m/],
  ['log --since 2', /such as 30m/],
  ['log --since 3months', /such as 30m/],
  ['stats --until 2025-02-30', /such as 30m/],
  ['log --since 2025-01-31T25:00', /such as 30m/],
  ['log --since 1h --until 2h', /earlier than --until/],
  ['log --session=', /--session is empty/],
  ['log --verify --gate branch', /cannot be used with/],
  ['log --follow --until 1h', /cannot be used with/],
])('refuses %s', async (line, cause) => {
  expect(await scene('no-git').person(...line.split(' '))).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(cause),
  });
});

test('control characters stay inert', async () => {
  const text = 'a\u001b[2Jb\r\nc\u009bd\u202ee\u007f';
  const { shop, store, refusal } = await logged(text);
  await store.audit({ ...refusal('x'), gates: [text], decision: text, project: text, detail: { ms: { [text]: 1 } } });
  expect((await shop.person('log')).stdout).toContain('a\\u001b[2Jb c\\u009bd\\u202ee');
  for (const line of ['log --all', 'log --all --json', 'stats --all', 'stats --all --json']) {
    expect((await shop.person(...line.split(' '))).stdout, line).not.toMatch(/(?!\n)[\p{Cc}\p{Cf}]/u);
  }
  expect(JSON.parse((await shop.person('log', '--json')).stdout)[0].summary).toBe(text);
});

test('stats counts what the real hook decided', async () => {
  const shop = scene('main');
  await shop.askWrite('src/a.js');
  await shop.askWrite('README.md');
  const { stdout } = await shop.person('stats');
  expect(stdout).toMatch(/^2 hook calls from .*: 1 \w+, 1 \w+\./);
  expect(stdout).toMatch(/^branch +1 +0 +0 +0 +2 +\d+\.\d\d/m);
  const { gates } = JSON.parse((await shop.person('stats', '--gate', 'danger', '--json')).stdout);
  expect(gates).toMatchObject([{ gate: 'danger', refused: 0, calls: 2 }]);
  expect((await shop.person('stats', '--until', '1h')).stdout).toMatch(/^Nothing that matches/);
});

test.each(['with', 'without'])('--verify exits 1 once the log is cut, %s the database', async (database) => {
  const { shop, store } = await logged('one');
  if (database === 'without') removeDatabase(store);
  expect(await shop.person('log', '--verify')).toMatchObject({ code: 0, stdout: expect.stringContaining('2 entries') });
  writeFileSync(auditLogPath(store.dir), '');
  expect(await shop.person('log', '--verify')).toMatchObject({ code: 1, stdout: expect.stringContaining('missing') });
});

test("log and stats cover a project's worktrees, as the report does", async () => {
  const { shop, store, refusal } = await logged('one');
  const other = `${realpathSync(shop.dir)} twö`;
  shop.repo.git('worktree', 'add', '-q', '--detach', other);
  await store.audit({ ...refusal('two'), project: other }, refusal('three'));
  expect((await shop.person('log', '-n', '2')).stdout).toMatch(/^.*shop twö +deny +two.*\n.*shop +deny +three.*\n$/);
  expect(JSON.parse((await shop.person('log', '--project', other, '--json')).stdout)).toHaveLength(3);
  expect((await shop.person('stats')).stdout).toMatch(/^3 hook calls/);
});

test("a filter that finds nothing hints at a rule's name, and at the words for decisions", async () => {
  const { shop } = await logged('one');
  shop.repo.put({ '.strut.yml': 'rules: [{ id: vendored, paths: vendor/, message: No. }]' });
  expect((await shop.person('log', '--gate', 'vendor')).stdout).toContain('Did you mean `vendored`?');
  expect((await shop.person('log', '--decision', 'refused')).stdout).toContain('one of: pass, deny, ask');
});
