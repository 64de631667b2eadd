import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { effectivePolicyAtCommit } from '../../../src/project/base-policy/compare-with-base.ts';
import { readTrustContent } from '../../../src/project/policy/trust-content.ts';
import { Workspace } from '../../../src/project/workspace.ts';
import { strutDir } from '../../../src/shared/caller.ts';
import { readText } from '../../../src/shared/files.ts';
import { pathWithGit } from '../../support/git-stand-in.ts';
import { prepared } from '../../support/prepared.ts';
import { Repo } from '../../support/repo.ts';
import { asPerson, must } from '../../support/running-workflow.ts';
import { type Scene, scene } from '../../support/scene.ts';
import { repo } from '../../support/worlds.ts';

const OFF = { '.strut.yml': 'gates: { branch: off }\n' };
const STRICT = { '.strut.yml': 'gates: { docs: block }\nrules: [{ id: keep, paths: vendor/, message: No. }]\n' };
const WAITS = 'is waiting for a person to accept it, and does not count yet: gates.branch: off.';

const waiting = async (here: Scene): Promise<string[]> =>
  JSON.parse(await must(here.person('status', '--json'))).waiting;
const refusesMain = async (here: Scene) => (await here.askWrite('src/cart.js')).gates.includes('branch');
const log = (here: Scene) => readText(join(strutDir(here.agentEnv), 'audit.jsonl')) ?? '';

/** A repository on main, in which a session has begun. */
async function opened(files = {}, options = {}): Promise<Scene> {
  const here = scene((dir) => prepared(['policy', files, options], dir, (at) => repo(at, files, options)));
  await here.fire('SessionStart');
  return here;
}

/** A call that strut puts to the person. `allow` stands for their yes, and leaves the policy as given. */
async function prompt(here: Scene, tool_name: string, tool_input: object) {
  const call = { tool_name, tool_input, tool_use_id: randomUUID() };
  const { decision, text } = await here.fire('PreToolUse', call);
  expect(decision).toBe('ask');
  async function allow(result: string | null) {
    here.repo.put({ '.strut.yml': result });
    return here.fire('PostToolUse', call);
  }
  return { text, allow };
}

const writing = (here: Scene, content: string) =>
  prompt(here, 'Write', { file_path: join(here.dir, '.strut.yml'), content });

test('a loosening waits, says so everywhere, and counts after `strut trust`', async () => {
  const here = await opened();
  here.repo.put(OFF);
  expect((await here.fire('UserPromptSubmit', { prompt: 'go on' })).notice).toContain(WAITS);
  const refusal = await here.askWrite('src/cart.js');
  expect(refusal).toMatchObject({ decision: 'deny', text: expect.stringContaining(WAITS), notice: undefined });
  expect(refusal.gates).toContain('branch');
  expect((await here.call('Bash', { command: 'git reset --hard HEAD~1; cat .env' })).text).not.toContain(WAITS);
  expect(await must(here.person('status'))).toContain(WAITS);
  expect((await here.person('doctor')).stdout).toContain(WAITS);
  expect((await here.person('git-hook', 'pre-commit')).code).toBe(0);
  here.repo.put({ 'src/cart.js': '1;\n' }).git('add', 'src');
  expect((await here.person('git-hook', 'pre-commit')).stderr).toContain(WAITS);
  expect(log(here).match(/waiting for a person: gates.branch: off/g)).toHaveLength(1);

  expect(await must(here.person('trust'))).toContain('These now count: gates.branch: off.');
  expect(await refusesMain(here)).toBe(false);
  here.repo.put({ '.strut.yml': 'gates: { branch: off, spec-gate: warn, docs: block }\n' });
  expect(await waiting(here)).toEqual(['gates.spec-gate: warn']);
});

test('an acceptance lasts while a branch has the setting, and a script cannot revive it afterwards', async () => {
  const here = await opened();
  here.repo.put(OFF);
  await must(here.person('trust'));
  const visit = async (branch: string) => here.repo.git('switch', '-q', branch) && here.fire('SessionStart');
  here.repo.branch('loose').commit();
  await visit('main');
  await visit('loose');
  expect(await waiting(here)).toEqual([]);
  here.repo.git('switch', '-q', 'main').git('branch', '-D', 'loose');
  await visit('main');
  here.repo.put(OFF);
  expect(await refusesMain(here)).toBe(true);
});

test.each([
  ['deleting it', (r: Repo) => r.put({ '.strut.yml': null })],
  ['renaming it', (r: Repo) => r.git('mv', '.strut.yml', 'old.yml')],
  ['emptying it under its other name', (r: Repo) => r.put({ '.strut.yml': null, '.strut.yaml': '' })],
  ['committing on main', (r: Repo) => r.commit({ '.strut.yml': null })],
  ['committing on main and pushing', (r: Repo) => r.commit({ '.strut.yml': null }).push()],
  ['amending the first commit', (r: Repo) => r.git('rm', '-q', '.strut.yml').git('commit', '-q', '--amend', '-m', 'x')],
  ['branching from such a commit', (r: Repo) => r.commit({ '.strut.yml': null }).branch('work')],
  ['moving main to a branch', (r: Repo) => r.branch('x').commit({ '.strut.yml': null }).git('branch', '-f', 'main')],
  ['making a protected branch', (r: Repo) => r.branch('develop').commit({ '.strut.yml': null })],
  [
    'listing its own branch as protected',
    (r: Repo) =>
      r.branch('x').commit({ '.strut.yml': 'branches: { protected: [main, master, develop, trunk, x] }' }).push(),
  ],
])("a script does not shed the base's policy by %s", async (_, script) => {
  const here = await opened(STRICT);
  script(here.repo);
  expect((await here.askWrite('vendor/a.txt')).gates).toContain('keep');
  expect(await waiting(here)).toEqual(['gates.docs removed', 'rules.keep removed']);
});

test('a tightening that was committed here becomes the base, with no remote too', async () => {
  const here = await opened({}, { remote: false });
  here.repo.commit(STRICT);
  expect((await here.askWrite('vendor/a.txt')).gates).toContain('keep');
  here.repo.git('reset', '-q', '--hard', 'HEAD~1');
  expect((await here.askWrite('vendor/a.txt')).gates).toContain('keep');
});

test('what was cloned or pulled counts, as does what was there first or was trusted before', async () => {
  const here = await opened();
  const other = new Repo(`${here.dir}-other`).init().git('remote', 'add', 'origin', `${here.dir}.git`);
  other.git('pull', '-q', 'origin', 'main').commit(OFF).push();
  here.repo.git('pull', '-q');
  expect(await refusesMain(here)).toBe(false);
  expect(await refusesMain(await opened(OFF, { remote: false }))).toBe(false);

  const trusted = scene((dir) => repo(dir).put(OFF));
  await asPerson(trusted, ({ grants, root }) => grants.trust(readTrustContent(root).digest));
  expect([await refusesMain(trusted), await refusesMain(trusted)]).toEqual([false, false]);
});

test("`strut init`'s template does not wait", async () => {
  const here = await opened();
  await must(here.person('init', '--kit'));
  expect(await waiting(here)).toEqual([]);
});

test("a commit's own policy is held to its base's", async () => {
  const here = await opened();
  const commit = here.repo.branch('x').commit({ '.strut.yml': 'checks: { test: "true", timeout_seconds: 9 }' });
  here.repo.git('switch', '-q', 'main');
  const policy = await asPerson(here, (project) => effectivePolicyAtCommit(project, commit.ask('rev-parse', 'x')));
  expect(policy?.checks).toEqual({ timeout_seconds: 9 });
});

test.each([{}, STRICT])('git is not asked about a policy that is as committed: %j', async (files) => {
  const here = await opened(files);
  const asked = join(here.home, 'asked');
  const env = { ...here.agentEnv, ...pathWithGit(`touch ${asked}`) };
  await new Workspace({ cwd: here.dir, env }).currentProject();
  expect(existsSync(asked)).toBe(false);
});

describe("the client's prompt", () => {
  test('accepts what it showed, guards included, and gives no trust', async () => {
    const here = await opened();
    const content = 'gates: { branch: off, danger: warn }\nchecks: { test: make check }\n';
    const { text, allow } = await writing(here, content);
    expect(text).toContain('accepts that: checks.test: "make check"; gates.branch: off; gates.danger: warn.');
    expect(await allow(content)).toMatchObject({ decision: 'pass', notice: undefined });
    expect(await refusesMain(here)).toBe(false);
    expect((await here.call('Bash', { command: 'git push --force origin main' })).decision).not.toBe('deny');
    expect(await asPerson(here, (project) => project.isTrusted())).toBe(false);
    expect(log(here)).toContain('accepted at the prompt: checks.test, gates.branch: off');
  });

  test('accepts nothing when denied, whatever is written afterwards', async () => {
    const here = await opened();
    await writing(here, OFF['.strut.yml']);
    const script = { tool_name: 'Bash', tool_input: { command: 'node x.js' }, tool_use_id: randomUUID() };
    await here.fire('PreToolUse', script);
    here.repo.put(OFF);
    expect((await here.fire('PostToolUse', script)).notice).toContain(WAITS);
    expect(await refusesMain(here)).toBe(true);
  });

  test('accepts neither what a script wrote before it, nor what one adds during it', async () => {
    const here = await opened();
    here.repo.put({ '.strut.yml': 'gates:\n  branch: off\n  docs: warn\n' });
    const { allow } = await prompt(here, 'Bash', { command: "sed -i 's/warn/off/' .strut.yml && node x.js" });
    await allow('gates:\n  branch: off\n  docs: off\n  spec-gate: off\n');
    expect(await waiting(here)).toEqual(['gates.branch: off', 'gates.spec-gate: off']);
  });

  test('accepts the deletion of the policy', async () => {
    const here = await opened(STRICT);
    const { text, allow } = await prompt(here, 'Bash', { command: 'rm .strut.yml' });
    expect(text).toContain('gates.docs removed; rules.keep removed');
    await allow(null);
    expect(await waiting(here)).toEqual([]);
  });
});
