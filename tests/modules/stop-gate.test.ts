import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { processStartTime } from '../../src/shared/process-start.ts';
import { updateStoredRun } from '../../src/workflow/workflow-run.ts';
import { acceptPolicy } from '../support/accept.ts';
import { asPerson, during, must, SOURCE, started } from '../support/running-workflow.ts';
import { type Scene, scene } from '../support/scene.ts';

const GREEN = { 'src/cart.js': 'export const total = (xs) => xs.reduce((a, b) => a + b, 0);\n' };
const edit = (s: Scene) => s.write('src/cart.js', GREEN['src/cart.js']);
const inStep = (completion: object) => async (s: Scene) => edit(await started(s, [{ id: 'a', completion }]));
const install = (s: Scene) => during(s, 'npm install left-pad', () => s.repo.put({ 'package-lock.json': '{}' }));
const commit = (s: Scene) => during(s, 'git add . && git commit -m Bump', () => s.repo.commit({}));
const comment = (s: Scene) => s.write('src/cart.js', `// Sums.\n${readFileSync(join(s.dir, 'src/cart.js'), 'utf8')}`);

type Turn = (s: Scene) => Promise<unknown>;

test.each<[string, Turn, string]>([
  ['an edit to source', edit, 'run `strut verify test`'],
  ['a script that changed source', (s) => during(s, 'node gen.js', () => s.repo.put(SOURCE)), 'strut verify test'],
  [
    'a comment on what a script changed',
    (s) => during(s, 'node gen.js', () => s.repo.put(GREEN)).then(() => comment(s)),
    'verify test',
  ],
  ['a new lock file', install, 'package-lock.json changed in this turn'],
  ['a lock file that is already committed', (s) => install(s).then(() => commit(s)), 'run `strut verify test`'],
  ['an edit to a lock file', (s) => s.write('web/yarn.lock'), 'run `strut verify test`'],
  ['work on a step', inStep({ require_files: ['notes.md'] }), 'write `notes.md`'],
  ['a step that only has to be completed', inStep({}), 'run `strut-workflow complete a`'],
])('blocks once after %s', async (_, turn, next) => {
  const s = scene('ready');
  await turn(s);
  expect(await s.fire('Stop')).toMatchObject({ decision: 'deny', text: expect.stringContaining(next) });
  await edit(s);
  expect(await s.fire('Stop', { stop_hook_active: true })).toMatchObject({ decision: 'pass' });
});

test.each<[string, Turn]>([
  ['only talk, in a workflow', (s) => started(s, [{ id: 'a' }])],
  ['a program that changed nothing', (s) => during(s, 'npm test', () => {})],
  ['docs and tests', (s) => Promise.all([s.write('README.md'), s.write('tests/new.test.js')])],
  ['a comment, on a branch with unchecked work', comment],
  [
    'an edit that was taken back',
    (s) => s.write('src/util.js').then(() => s.write('src/util.js', 'export const round = Math.floor;\n')),
  ],
  ['a green run', (s) => edit(s).then(() => must(s.strut('verify')))],
  ['an edit in an earlier turn', (s) => edit(s).then(() => s.fire('UserPromptSubmit', { prompt: 'why?' }))],
  ["another session's edit", (s) => s.call('Write', { file_path: 'src/a.js', content: 'x' }, { session_id: 'b' })],
  ['an edit with no test command', (s) => edit(s).then(() => s.repo.put({ 'package.json': '{}' }))],
  ['work that awaits a person', inStep({ require_approval: ['README.md'] })],
  ['work while tests are meant to be red', inStep({ require_failing: true })],
])('lets the turn end after %s', async (_, turn) => {
  const s = scene('ready');
  await turn(s);
  expect(await s.fire('Stop')).toMatchObject({ decision: 'pass', text: '', notice: undefined });
});

test.each([
  ['pass', { type: 'subagent', status: 'running' }],
  ['pass', { type: 'shell', status: 'running', command: 'strut verify test' }],
  ['pass', { type: 'shell', status: 'pending', command: 'strut-workflow complete a' }],
  ['pass', { type: 'shell', status: 'running', command: 'npm test 2>&1 | tail' }],
  ['deny', { type: 'shell', status: 'running', command: 'npm run dev' }],
  ['deny', { type: 'subagent', status: 'completed' }],
])('gives %s while the background holds %j', async (decision, task) => {
  const s = scene('ready');
  await edit(s);
  expect(await s.fire('Stop', { background_tasks: [task] })).toMatchObject({ decision, notice: undefined });
});

test('a turn that waited for the background is checked when it really ends', async () => {
  const s = scene('ready');
  await edit(s);
  await s.fire('Stop', { background_tasks: [{ type: 'subagent', status: 'running' }] });
  await s.fire('UserPromptSubmit', { prompt: 'An agent has finished.', source: 'system' });
  expect(await s.fire('Stop')).toMatchObject({ decision: 'deny', gates: ['stop-gate'] });
});

test.each([
  ['is running', processStartTime(process.pid), 'pass'],
  ['has ended, and another process has its id', 'earlier', 'deny'],
])("when the run's driver %s", async (_, since, decision) => {
  const s = scene('ready');
  await inStep({})(s);
  await asPerson(s, (project) => updateStoredRun(project, () => ({ driver: { pid: process.pid, started: since } })));
  expect(await s.fire('Stop')).toMatchObject({ decision });
});

const LARGE = Array.from({ length: 60 }, (_, n) => `export const n${n} = ${n};\n`).join('');
const SCRIPTS = { lint: 'eslint .', build: 'rollup -c' };

test.each([
  ['a small change', 'node --test', GREEN['src/cart.js'], 'test'],
  ['a large change', 'node --test', LARGE, 'lint, typecheck, test, build'],
  ['a large change, where the tests lint', 'npm run lint && tsc && node --test', LARGE, 'test, build'],
])('names the checks that are owed after %s', async (_, command, text, owed) => {
  const s = scene('ready');
  s.repo.put({ 'package.json': JSON.stringify({ scripts: { ...SCRIPTS, test: command } }), 'tsconfig.json': '{}' });
  await s.write('src/cart.js', text);
  expect((await s.fire('Stop')).text).toContain(`Not yet passed on this code: ${owed}. Next`);
});

test('a claim that tests pass needs a green run of the code as it is', async () => {
  const s = scene('ready');
  const stop = (more = {}) => s.fire('Stop', { last_assistant_message: 'All tests pass.', ...more });
  expect(await stop()).toMatchObject({ decision: 'deny', text: expect.stringContaining('`strut verify test`') });
  expect((await stop({ stop_hook_active: true })).decision).toBe('pass');
  s.repo.put(GREEN);
  await must(s.strut('verify'));
  expect((await stop()).decision).toBe('pass');
  s.repo.put(SOURCE);
  expect((await stop()).decision).toBe('deny');
});

test.each([
  ['warn', { decision: 'pass', notice: expect.stringContaining('[docs]') }],
  ['block', { decision: 'deny', gates: ['docs'] }],
  ['off', { decision: 'pass', notice: undefined }],
])('source without docs follows the docs gate: %s', async (mode, answer) => {
  const s = scene('no-remote');
  s.repo.put({ '.strut.yml': `gates: { docs: { mode: ${mode} } }`, 'package.json': '{}', 'WORKING_STATE.md': 'x' });
  await acceptPolicy(s);
  await edit(s);
  expect(await s.fire('Stop')).toMatchObject(answer);
  await edit(s);
  expect(await s.fire('Stop', { stop_hook_active: true })).toMatchObject({ decision: 'pass', notice: undefined });
});
