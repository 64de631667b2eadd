import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { strutDir } from '../../src/shared/caller.ts';
import type { Files } from '../support/repo.ts';
import { during, SOURCE } from '../support/running-workflow.ts';
import { type Scene, scene } from '../support/scene.ts';

const npm = (scripts: object): Files => ({ 'package.json': JSON.stringify({ scripts }) });
const PYTHON = { 'package.json': null, 'pytest.ini': '', 'tests/test_a.py': '' };
const GO = { 'package.json': null, 'go.mod': 'module shop\n' };
const TWO = { 'web/package.json': '{ "scripts": { "test": "jest" } }' };

async function edited(files: Files = {}): Promise<Scene> {
  const s = scene('ready');
  s.repo.put(files);
  expect((await s.write('src/cart.js')).decision).toBe('pass');
  return s;
}

const ran = (s: Scene, command: string, post?: string) => during(s, command, () => {}, post);
const stop = (s: Scene) => s.fire('Stop', { last_assistant_message: 'All tests pass.' });
const refusal = (why: string) => ({ decision: 'deny', text: expect.stringContaining(why) });

test.each<[string, Files?]>([
  ['npm test'],
  ['CI=1 timeout 60 npm run -s test 2>&1'],
  ['pnpm test > /dev/null && echo ok'],
  ['cd src && cd .. && (time npm t)'],
  ['git status; node --test'],
  ['set -o pipefail; npm test 2>&1 | tail -20'],
  ['npm run lint && npx vitest run', npm({ test: 'pnpm lint && vitest', lint: 'eslint .' })],
  ['npm test && cd web && npm test', TWO],
  ['source .venv/bin/activate && python -m pytest -q --tb=short', PYTHON],
  ['uv run pytest tests/ -v', PYTHON],
  ['go test -race ./... -count=1', GO],
  ['cargo test', { 'package.json': null, 'Cargo.toml': '[package]\n' }],
])('the agent may stop after its own `%s`', async (command, files) => {
  const s = await edited(files);
  await ran(s, command);
  expect(await stop(s)).toMatchObject({ decision: 'pass' });
});

test.each<[string, string, Files?]>([
  ['npm test 2>&1 | tail -5', 'the pipe into `tail` hid its exit code'],
  ['npm test || true', '`||` hid'],
  ['true || npm test', '`||` hid'],
  ['npm test; echo $?', 'the command after it hid'],
  ['npm test &', 'in the background'],
  ['! npm test', 'not a plain run'],
  ['export NODE_OPTIONS=--test-only; npm test', 'not a plain run'],
  ['NODE_OPTIONS=--test-only npm test', 'not the whole'],
  ['npm test -- tests/util.test.js', 'not the whole'],
  ['npm test -v', 'not the whole'],
  ['npm test && sed -i s/1/2/ src/cart.js', 'a later command'],
  ['npx vitest run', 'not the whole', npm({ test: 'tsc && vitest' })],
  ['cd web && npm test', 'not the whole', TWO],
  ['pytest -k cart', 'not the whole', PYTHON],
  ['pytest tests', 'not the whole', { ...PYTHON, 'more/test_b.py': '' }],
  ['cd src && go test ./...', 'not the whole', GO],
  ['echo npm test', 'no green run'],
])('`%s` does not count: %s', async (command, why, files) => {
  const s = await edited(files);
  await ran(s, command);
  expect(await stop(s)).toMatchObject(refusal(why));
});

test.each([{ interrupted: true }, { backgroundTaskId: 'b1' }, { returnCodeInterpretation: 'No matches found' }])(
  'a run that ends with %j does not count',
  async (tool_response) => {
    const s = await edited();
    const call = { tool_name: 'Bash', tool_input: { command: 'npm test' }, tool_use_id: randomUUID() };
    await s.fire('PreToolUse', call);
    await s.fire('PostToolUse', { ...call, tool_response });
    expect(await stop(s)).toMatchObject(refusal('did not report exit code 0'));
  },
);

test('a pass outlasts the turn and a change to prose, but not a failure or a change to code', async () => {
  const s = await edited();
  await ran(s, 'npm test');
  await s.fire('UserPromptSubmit', { prompt: 'and the docs?' });
  await s.write('README.md', '# Shop\nTotals.\n');
  await ran(s, 'npm test | tail');
  expect((await stop(s)).decision).toBe('pass');
  await ran(s, 'npm test', 'PostToolUseFailure');
  expect(await stop(s)).toMatchObject(refusal('it failed'));
  await ran(s, 'npm test');
  s.repo.put(SOURCE);
  expect(await stop(s)).toMatchObject(refusal('the code has changed since'));
});

test('a run does not count if source changed while it ran', async () => {
  const s = await edited();
  await during(s, 'npm test', () => s.repo.put(SOURCE));
  expect(await stop(s)).toMatchObject(refusal('src/search.js changed while it ran'));
});

test.each([
  ['echo 1 > src/search.js && npm test', 'pass'],
  ['npm test && echo 1 > src/search.js', 'deny'],
])('an edit in the same line: `%s`', async (command, decision) => {
  const s = await edited();
  await during(s, command, () => s.repo.put(SOURCE));
  expect((await stop(s)).decision).toBe(decision);
});

test('it is no evidence for a merge', async () => {
  const s = scene('ready');
  await ran(s, 'npm test');
  expect((await s.call('Bash', { command: 'git switch main && git merge 001-cart' })).gates).toContain('e2e-merge');
});

test('only a call that may be a check starts strut afterwards, and none does once the turn has ended', async () => {
  const s = scene('ready');
  const isWatched = () => existsSync(join(strutDir(s.agentEnv), 'watching', s.session));
  for (const command of ['node gen.js', 'cat tests/util.test.js', 'git commit -m test'])
    await s.call('Bash', { command });
  expect(isWatched()).toBe(false);
  await s.call('Bash', { command: 'npm test' });
  expect(isWatched()).toBe(true);
  await s.fire('Stop');
  expect(isWatched()).toBe(false);
});
