import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { html } from '../../../src/commands/report/page/html.ts';
import { buildTimeBuckets } from '../../../src/commands/report/time-buckets.ts';
import { Store } from '../../../src/project/store/store.ts';
import { strutDir } from '../../../src/shared/caller.ts';
import { asPerson } from '../../support/running-workflow.ts';
import { type Scene, scene } from '../../support/scene.ts';
import { reportOf } from './pages.ts';

const WORKFLOW = 'name: ship\nsteps:\n  - { id: one, name: One }\n  - { id: two, name: Two }\n';
const refusedCall = (shop: Scene) => shop.call('Bash', { command: 'git stash clear' });

test('runs are told apart, and --since follows one back to its start', async () => {
  const shop = scene('main');
  shop.repo.put({ 'workflows/ship.yml': WORKFLOW }).commit();
  const move = (...args: string[]) => shop.person('workflow', ...args);
  await move('start', 'ship', '--change', 'First');
  await move('reset');
  await move('start', 'ship', '--change', 'Second');
  await move('complete');
  await refusedCall(shop);
  const refusedBy = Date.now();
  await expect.poll(() => Date.now(), { interval: 1 }).toBeGreaterThan(refusedBy);
  const since = new Date().toISOString();
  await move('complete');
  await move('start', 'ship', '--change', 'Third');

  const whole = (await reportOf(shop)).text;
  expect(whole).toMatch(
    /Runs finished 1 of 3 .*Calls refused 1 of 1 .*Third under way .*Second finished .*First reset/,
  );
  const recent = (await reportOf(shop, '--since', since)).text;
  expect(recent).toMatch(/Runs finished 1 of 2 .*Calls refused 0 none so far .*Second finished .* one .* two /);
  expect(await shop.person('report', '--since', 'soon')).toMatchObject({ code: 2 });
});

test('it covers this project, or with --all every one', async () => {
  const shop = scene('main');
  const other = scene('main', shop.home);
  for (const one of [shop, other, other]) await refusedCall(one);
  await other.person('off');
  const untracked = () => shop.repo.ask('status', '--porcelain', '--ignored');
  const before = untracked();
  const [own, all] = [await reportOf(shop), await reportOf(shop, '--all')];
  expect(own.text).toMatch(/Calls refused 1 of 1 Waivers in force 0/);
  expect(all.text).toMatch(/All projects .*Calls refused 3 of 3 Waivers in force 1 .*strut is switched off/);
  expect(own.path).not.toBe(all.path);
  expect(untracked()).toBe(before);
});

test('--out writes nothing but a page', async () => {
  const shop = scene('main');
  expect((await reportOf(shop, '--out', 'new/page.html')).path).toBe(join(shop.dir, 'new/page.html'));
  const before = readFileSync(join(shop.dir, 'README.md'), 'utf8');
  symlinkSync('README.md', join(shop.dir, 'link.html'));
  for (const out of ['README.md', 'link.html', '', 'README.md/page.html']) {
    const { code, stderr } = await shop.strut('report', '--out', out);
    expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringMatching(/^[^\n]*--out[^\n]*\n$/) });
  }
  expect(readFileSync(join(shop.dir, 'README.md'), 'utf8')).toBe(before);
});

test('--out replaces an earlier report, and no other page', async () => {
  const shop = scene('main');
  shop.repo.put({ 'index.html': '<h1>Shop</h1>\n' });
  expect(await shop.strut('report', '--out', 'index.html')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('is not a strut report'),
  });
  expect(readFileSync(join(shop.dir, 'index.html'), 'utf8')).toBe('<h1>Shop</h1>\n');
  await reportOf(shop, '--out', 'report.html');
  expect((await shop.strut('report', '--out', 'report.html')).code).toBe(0);
});

test('a damaged database and a broken policy leave the rest of the page', async () => {
  const shop = scene('main');
  await refusedCall(shop);
  for (const file of ['strut.db', 'strut.db-wal']) writeFileSync(join(strutDir(shop.agentEnv), file), 'x'.repeat(9000));
  shop.repo.put({ '.strut.yml': 'gates: [', 'TODO.md': '- [ ] T001 One\n' });
  expect((await reportOf(shop)).text).toContain('Calls refused 1 of 1');
  expect((await shop.call('Bash', { command: 'strut report' })).decision).toBe('pass');
});

test('its size is bounded, and its figures count what it leaves out', async () => {
  const shop = scene('main');
  const many = <T>(count: number, make: (at: number) => T) => Array.from({ length: count }, (_, at) => make(at));
  const long = 'word '.repeat(100);
  shop.repo.put({ 'TODO.md': many(10_000, (at) => `- [${at % 4 ? ' ' : 'x'}] T${at} Task ${at}\n`).join('') });
  const move = (name: string, step?: string) => ({ kind: 'workflow', detail: { move: name, workflow: 'w', step } });
  const entries = [
    ...many(1000, (at) => ({ kind: 'hook', decision: 'deny', gates: [`gate-${at % 100}`] })),
    ...many(25, () => [move('start'), ...many(70, (at) => move('complete', `step-${at}`))]).flat(),
    ...many(100, () => ({ kind: 'waive', detail: { gate: 'docs', reason: long } })),
  ];
  const store = new Store(strutDir(shop.agentEnv));
  await store.audit(...entries.map((entry) => ({ ...entry, project: shop.dir, summary: long })));
  store.close();
  const { text, source } = await reportOf(shop);
  expect(text).toContain('finished 25 of 25 Tasks done 2,500 of 10,000 Calls refused 1,000 of 1,000');
  expect(text).toContain('7,460 more are left out');
  expect(text).toContain('other gates 950');
  expect(source.length).toBeLessThan(600_000);
});

test('no text becomes markup', () => {
  const piece = fc.oneof(fc.constantFrom('<', '>', '"', "'", '&', '</p>', '\0'), fc.string({ unit: 'binary' }));
  const isInert = (pieces: string[]) =>
    /^<p title="[^<>"']*">[^<>"']*<\/p>$/.test(html`<p title="${pieces.join('')}">${pieces}</p>`.source);
  fc.assert(fc.property(fc.array(piece), isInert), { seed: 1 });
});

test('a calendar covers its time in 12 to 48 periods', () => {
  const to = fc.integer({ min: Date.UTC(2025, 0), max: Date.UTC(2028, 0) });
  const covers = (end: number, power: number) => {
    const { starts } = buildTimeBuckets(end - 2 ** power, end);
    expect(starts.length).toBeGreaterThanOrEqual(12);
    expect(starts.length).toBeLessThanOrEqual(48);
    expect(starts).toEqual([...new Set(starts)].sort((a, b) => a - b));
    expect(starts[0]).toBeLessThanOrEqual(end - 2 ** power);
    expect(starts.at(-1)).toBeLessThanOrEqual(end);
  };
  fc.assert(fc.property(to, fc.nat(36), covers), { seed: 1 });
});

test("a refusal is shown with its own reason, and not another gate's warning", async () => {
  const shop = scene('main');
  shop.repo.put({ '.strut.yml': 'rules: [{ id: careful, paths: src/, message: Take care., mode: warn }]' });
  expect((await shop.askWrite('src/new.js')).gates.at(-1)).toBe('careful');
  const { text } = await reportOf(shop);
  expect(text).toContain('main is protected');
  expect(text).not.toContain('Take care.');
});

test("each branch's newest proof is shown as text, even one that the log cut short", async () => {
  const shop = scene('main');
  const rows = [{ run: 'old-tests', outcome: 'failed', summary: '1 is not accounted for' }];
  const lost = { test: '<b>sums</b>', fate: 'weakened' };
  const log = (branch: string, outcome: string, oldTests: object[]) => {
    const proof = { rows, functions: [], oldTests, flaky: [], notes: [], milliseconds: 5 };
    const entry = { kind: 'check', summary: `proof ${outcome}`, detail: { codeHash: 'abc', branch, proof } } as const;
    return asPerson(shop, (project) => project.audit(entry));
  };
  await log('small', 'passed', []);
  await log('small', 'failed', [lost]);
  await log('large', 'failed', Array(2000).fill(lost));
  const { text, source } = await reportOf(shop);
  expect(text).toMatch(/small failed .*The base&#39;s tests on the branch failed 1 is not accounted for/);
  expect(text).toMatch(/large failed .*Tests not accounted for &#60;b&#62;sums.*more are left out.*only the start/);
  expect(text).not.toContain('small passed');
  expect(source).not.toContain('<b>sums');
});
