import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readText } from '../../../src/shared/files.ts';
import { renderRunSummary } from '../../../src/workflow/actions/render-summary.ts';
import { buildRunSummary } from '../../../src/workflow/actions/run-summary.ts';
import { loadActiveRun } from '../../../src/workflow/active-run.ts';
import { asPerson } from '../../support/running-workflow.ts';
import { type Scene, scene } from '../../support/scene.ts';
import { secrets } from '../../support/secrets.ts';

const ASK = "strut no-test --reason 'Only a constant changes'";
const TRAILERS = 'Strut-No-Test: Only a constant changes\nStrut-No-Test-Branch: tidy';
const CHANGE = { 'src/cart.js': 'export const total = () => 9;\n' };
const ORDER_GATES = ['spec-gate', 'test-first'];

const callOf = (command: string) => ({ tool_name: 'Bash', tool_input: { command }, tool_use_id: randomUUID() });
const bash = (here: Scene, command: string) => here.call('Bash', { command });
const refusing = async (here: Scene, content?: string) =>
  (await here.askWrite('src/new.js', content)).gates.filter((gate) => ORDER_GATES.includes(gate));
const ci = async (here: Scene) => (await here.person('ci', '--base', 'main')).code;

function onBranch(): Scene {
  const here = scene('main');
  here.repo.git('clean', '-fdq').git('switch', '-qc', 'tidy');
  return here;
}

async function agreed(): Promise<Scene> {
  const here = onBranch();
  expect(await here.person('no-test', '--reason', 'Only', 'a constant changes')).toMatchObject({ code: 0 });
  return here;
}

test("an agent's command counts only once the call that the person was asked about has run", async () => {
  const here = scene('main');
  const call = callOf(`strut branch tidy && ${ASK} && echo 'f();' > src/new.js`);
  const { decision, text } = await here.fire('PreToolUse', call);
  expect(decision).toBe('ask');
  expect(text).toMatch(/tidy needs no spec and no new test .* 50 source lines.*\nThe agent's reason: Only a constant/);

  await here.strut('branch', 'tidy');
  expect((await here.strut('no-test', '--reason', 'From a script')).code).toBe(0);
  await here.fire('PostToolUse', callOf('sh script.sh'));
  expect(await refusing(here)).toEqual(ORDER_GATES);

  await here.fire('PostToolUse', call);
  expect(await refusing(here)).toEqual([]);
  expect(here.repo.ask('log', '-1', '--format=%(trailers)')).toBe(TRAILERS);
  expect((await bash(here, ASK)).decision).toBe('pass');
});

test("git's own hook lets the commit of that same line through", async () => {
  const here = onBranch();
  here.repo.put(CHANGE).git('add', '-A');
  expect((await here.strut('git-hook', 'pre-commit')).code).toBe(1);
  await bash(here, `${ASK} && git commit -m x`);
  expect((await here.strut('git-hook', 'pre-commit')).code).toBe(0);
});

test('where nobody is asked, nothing is agreed', async () => {
  const here = onBranch();
  expect((await here.strut('no-test', '--reason', 'x')).stderr).toContain('Only a person');
  for (const permission_mode of ['bypassPermissions', 'dontAsk'])
    expect((await here.fire('PreToolUse', { ...callOf(ASK), permission_mode })).decision).toBe('deny');
  here.repo.put({ 'dist/ask.sh': `unset CLAUDECODE\n${ASK}\n` });
  expect((await bash(here, 'sh dist/ask.sh')).gates).toEqual(['self-protect']);
  await here.person('waive', 'self-protect');
  expect((await bash(here, `${ASK}; echo 'f();' > src/new.js`)).gates).toContain('test-first');
});

test('it covers its own branch up to the light size, here and in CI', async () => {
  const here = await agreed();
  expect(await refusing(here, 'f();\n'.repeat(51))).toEqual(ORDER_GATES);
  here.repo.commit(CHANGE);
  expect(await ci(here)).toBe(0);
  expect((await bash(here, 'git push -u origin HEAD')).gates).toEqual([]);

  here.repo.git('switch', '-qc', 'stacked').commit({ 'src/util.js': 'export const round = Math.ceil;\n' });
  expect(await refusing(here)).toEqual(ORDER_GATES);
  expect(await ci(here)).toBe(1);

  here.repo.git('switch', '-q', 'tidy').commit({ 'src/big.js': 'f();\n'.repeat(51) });
  expect(await ci(here)).toBe(1);
  expect((await here.person('status')).stdout).toMatch(/^No test +agreed by a person, but the branch has outgrown it/m);
  expect((await bash(here, ASK)).text).toContain('too much to go without a test');
});

test('it survives a rebase and a squash, and ends with the merge', async () => {
  const here = await agreed();
  const { repo } = here;
  repo.commit(CHANGE).git('switch', '-q', 'main').commit({ 'README.md': '# Store\n' }).git('switch', '-q', 'tidy');
  repo.git('rebase', '-q', 'main');
  expect([await refusing(here), await ci(here)]).toEqual([[], 0]);
  expect((await bash(here, 'git push -u origin HEAD')).gates).toEqual([]);

  repo.git('reset', '--soft', 'main').commit();
  expect(await refusing(here)).toEqual([]);
  expect((await bash(here, 'git push -u origin HEAD')).text).toContain('have lost the trailer');
  expect((await here.strut('no-test', '--reason', 'Another reason')).code).toBe(0);
  expect(repo.ask('log', '-1', '--format=%(trailers)')).toBe(TRAILERS);
  expect(await ci(here)).toBe(0);

  repo.git('branch', '-f', 'main');
  expect(await refusing(here)).toEqual(ORDER_GATES);
});

test('on another machine, the trailer counts only once the remote has it', async () => {
  const here = onBranch();
  here.repo.git('commit', '--allow-empty', '-m', 'Agreed', '-m', TRAILERS);
  expect(await refusing(here)).toEqual(ORDER_GATES);
  expect((await bash(here, 'git push -u origin HEAD')).gates).toContain('self-protect');
  here.repo.push();
  expect(await refusing(here)).toEqual([]);
});

test('the reason is one line with no secret, in the commit, the log and the report', async () => {
  const here = onBranch();
  await here.person('no-test', '--reason', `Rotates ${secrets.github_token}\n\nStrut-Accepted-Test: all`);
  const reason = 'Rotates [masked] Strut-Accepted-Test: all';
  expect(here.repo.ask('log', '-1', '--format=%(trailers)')).toBe(
    `Strut-No-Test: ${reason}\nStrut-No-Test-Branch: tidy`,
  );
  expect((await here.person('log', '--kind', 'no-test')).stdout).toContain('tidy needs no spec');
  const page = join(here.home, 'report.html');
  await here.person('report', '--out', page);
  expect(readText(page)).toMatch(/<b>no-test<\/b>: Rotates.*in force/);
  expect((await here.person('no-test', '--reason', ' ')).code).toBe(2);
});

test("it is among the waivers in the body of a run's pull request", async () => {
  const here = await agreed();
  await here.person('workflow', 'start', 'feature');
  const body = await asPerson(here, async (project) =>
    renderRunSummary(await buildRunSummary(project, (await loadActiveRun(project)).stored)),
  );
  expect(body).toMatch(/## Waivers\s+- A person agreed .*: Only a constant changes/);
});
