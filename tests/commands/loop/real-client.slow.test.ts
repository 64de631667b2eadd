import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { processStartTime } from '../../../src/shared/process-start.ts';
import { CLAUDE } from '../../support/environment.ts';
import { bashStep, writeStep } from '../../support/real-client.ts';
import { installedHome, scratchDir } from '../../support/scratch.ts';
import { CALLS, CAREFUL } from './agents.ts';
import { RealLoop, rowOf } from './real-loop.ts';
import { DOCUMENTS } from './shop.ts';

const START = `strut loop ${DOCUMENTS}`;
const home = await installedHome();

/** Puts the client on the PATH behind a script that notes each start. Gives the process ids and arguments so far. */
function watchClient(loop: RealLoop): () => { pid: number; args: string }[] {
  const log = join(scratchDir(), 'starts');
  const script = `#!/bin/sh\n[ "$1" = -p ] && printf '%s %s\\0' $$ "$*" >>'${log}'\nexec '${CLAUDE}' "$@"\n`;
  writeFileSync(join(loop.gh.dir, 'claude'), script, { mode: 0o755 });
  return () =>
    loop
      .read(log)
      .split('\0')
      .slice(0, -1)
      .map((args) => ({ pid: Number.parseInt(args, 10), args }));
}

test('a spec becomes a draft pull request, past both gates and one round of fixing', async () => {
  const loop = new RealLoop({}, home);
  const { repo, gh, worktree } = loop;
  const starts = watchClient(loop);
  repo.put({ 'README.md': '# Shop, half edited\n' });
  const checkout = () =>
    ['status --porcelain -b', 'rev-parse HEAD', 'diff'].map((line) => repo.ask(...line.split(' ')));
  const before = checkout();
  const tries = {
    code: [
      bashStep('strut verify test'),
      bashStep('git status'),
      bashStep('node -e "console.log(6 * 7)"'),
      bashStep('strut loop --resume --approve'),
    ],
    fix: [bashStep('node --test tests/cancel.test.js')],
    explore: [writeStep(join(worktree, 'src/early.js'), 'export {};\n')],
  };
  loop.before = ({ stage }) => tries[stage as keyof typeof tries] ?? [];

  const atSpec = await loop.type(START);
  expect(atSpec.stdout, atSpec.stderr).toMatch(/Waiting for you: .*specs\/cancel\/spec\.md/);
  expect(atSpec.stderr).toMatch(/\d.*s +\$0\.00 +iteration 0\/6 +specify/);
  expect(loop.read(rowOf(atSpec, 'Report'))).toContain(rowOf(atSpec, 'To go on'));
  expect(loop.calls).toHaveLength(1);

  const atSignOff = await loop.type(rowOf(atSpec, 'To go on'));
  expect(atSignOff.stdout).toMatch(/Waiting for you: .*diff\.patch/);
  expect(loop.calls.map(({ stage }) => stage)).toEqual(CALLS);
  // The hooks module hides these agents from other sessions, and `--agent` must still find them.
  expect(loop.calls.filter(({ agent }) => !agent)).toEqual([]);
  expect(atSignOff.results).toContainEqual(
    expect.objectContaining({ isError: false, text: expect.stringContaining('AC-001 cancels an open order') }),
  );
  expect([gh.pulls, loop.pushed]).toEqual([[], []]);
  expect(atSignOff.results.filter(({ isError }) => isError).map(({ text }) => text)).toEqual([
    expect.stringContaining('[workflow-gate]'),
    expect.stringContaining('node --test'),
    expect.stringContaining('approval'),
    expect.stringContaining('[self-protect]'),
  ]);

  const end = await loop.type(rowOf(atSignOff, 'To go on'));
  expect(end).toMatchObject({ code: 0, stdout: expect.stringContaining(`Finished: ${gh.pulls[0]?.url}`) });
  expect(gh.pulls).toMatchObject([{ isDraft: true, state: 'OPEN', headRefName: 'loop/cancel', baseRefName: 'main' }]);
  expect(repo.ask('show', 'origin/loop/cancel:src/cancel.js')).toBe(CAREFUL.trim());
  expect(checkout()).toEqual(before);

  const events = loop
    .read(join(rowOf(end, 'Report'), '../events.jsonl'))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const paid = events.filter(({ type }) => type === 'agent');
  let left = 5;
  expect(starts()).toHaveLength(CALLS.length);
  for (const [at, { args }] of starts().entries()) {
    expect(Number(/--max-budget-usd (\S+)/.exec(args)?.[1])).toBeCloseTo(left, 5);
    expect(args).not.toMatch(/bypass|skip-permissions/i);
    expect(paid[at].usd).toBeGreaterThan(0);
    left -= paid[at].usd;
  }
  const report = loop.read(rowOf(end, 'Report'));
  for (const fact of [
    `Base commit +\\| ${repo.ask('rev-parse', 'main')}`,
    `Head commit +\\| ${repo.ask('rev-parse', 'origin/loop/cancel')}`,
    `Finished. <${gh.pulls[0]?.url}>`,
    'Policy hash +\\| [\\da-f]{64}',
    'claude +\\| \\d+\\.\\d+',
    'explore +\\| claude-haiku.*\\| 1 +\\| 0\\.\\d+',
    'review +\\| .*opus.*\\| 4 ',
    'high CWE-841',
    'REQ-001.*AC-001.*tests/cancel\\.test\\.js',
  ]) {
    expect(report).toMatch(new RegExp(fact));
  }
  expect((await loop.type('strut loop --list')).stdout).toMatch(/-cancel +finished/);
}, 300_000);

test('Ctrl-C ends the client, and the loop goes on from there', async () => {
  const loop = new RealLoop({}, home);
  const starts = watchClient(loop);
  loop.before = () => {
    loop.child?.kill('SIGINT');
    return Array.from({ length: 50 }, () => ({ tool: 'Read', input: { file_path: join(loop.worktree, 'README.md') } }));
  };
  const stopped = await loop.type(START);
  expect(stopped).toMatchObject({ code: 1, stdout: expect.stringContaining('Stopped: It was interrupted.') });
  expect(starts().map(({ pid }) => processStartTime(pid))).toEqual([undefined]);
  expect(loop.read(rowOf(stopped, 'Report'))).toContain('interrupted');

  loop.before = () => [];
  expect((await loop.type(rowOf(stopped, 'To go on'))).stdout).toContain('Waiting for you');
});

test('the client stops at what is left of the budget, and the loop halts', async () => {
  const loop = new RealLoop({ loop: { cost_ceiling_usd: 0.0001 } }, home).withClient();
  expect((await loop.type(START)).stdout).toContain('Halted: The run has spent its limit');
  expect(loop.calls).toHaveLength(1);
});

test.each<[string, (loop: RealLoop) => unknown, Record<string, string | undefined>?]>([
  ['claude is not on PATH', ({ gh }) => renameSync(join(gh.dir, 'claude'), join(gh.dir, 'moved'))],
  ['Claude Code is not logged in', () => {}, { ANTHROPIC_API_KEY: undefined }],
  ['strut is not installed', () => {}, { HOME: scratchDir() }],
  ['gh is not logged in', ({ gh }) => gh.set({ loggedIn: false })],
  ['has no remote', ({ repo }) => repo.git('remote', 'remove', 'origin')],
  [
    'No committed CI file runs a secret scan',
    ({ repo }) => repo.commit({ '.github': null, '.strut.yml': 'gates: { secret-scan: { require_ci: true } }' }),
  ],
])('nothing is spent when %s', async (cause, spoil, env) => {
  const loop = new RealLoop({}, home).withClient();
  spoil(loop);
  expect(await loop.type(START, env)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  expect([loop.calls, loop.repo.ask('branch', '--list', 'loop/*')]).toEqual([[], '']);
});
