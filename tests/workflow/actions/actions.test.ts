import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { pathWith } from '../../support/home.ts';
import type { Files } from '../../support/repo.ts';
import { must, statusOf, workflow } from '../../support/running-workflow.ts';
import { type Scene, scene } from '../../support/scene.ts';
import { bundle, exec, scratchDir } from '../../support/scratch.ts';
import { ScriptedGh } from '../../support/scripted-gh.ts';
import { secrets } from '../../support/secrets.ts';
import { repo, SPEC, TEST } from '../../support/worlds.ts';

const DRAFT = { 'specs/002-totals/spec.md': SPEC, 'specs/002-totals/tasks.md': '- [ ] T007 Sum the cart (AC-001)\r\n' };
const TESTS = { 'tests/cart.test.js': TEST };
const CODE = { 'src/cart.js': 'export const total = ([a, b]) => a + b;\n' };
const NO_CI = { '.github/workflows/secret-scan.yml': null };
const step = (run: string, more = {}) => ({ id: run, run, allow: { write: [] }, ...more });
const perTask = (...steps: object[]) => ({ id: 'tasks', for_each: { from: '{spec}/tasks.md', steps } });

interface Setting {
  base?: Files;
  /** Written before the run starts, and handed to it. */
  work?: Files;
  branch?: string;
  remote?: boolean;
  change?: string;
}

/** Starts a run of these steps, with a spec drafted. */
async function running(steps: object[], { base, work, branch, remote, change = 'Add up the cart' }: Setting = {}) {
  const flow = { 'workflows/flow.yml': JSON.stringify({ name: 'flow', steps }) };
  const s = scene((dir) => repo(dir, { ...flow, ...base }, { remote }));
  if (branch) await must(s.strut('branch', branch));
  s.repo.put({ ...DRAFT, ...work });
  const { excluded } = JSON.parse(await must(workflow(s, 'start', 'flow', '--change', change, '--json')));
  if (excluded.length) await must(s.person('workflow', 'include', '.'));
  const gh = new ScriptedGh(scratchDir());
  const complete = (PATH = gh.PATH) =>
    exec(process.execPath, [bundle('strut-workflow'), 'complete'], {
      home: s.home,
      cwd: s.dir,
      env: { ...s.agentEnv, PATH },
    });
  const refusal = async (PATH?: string) => {
    const { code, stderr } = await complete(PATH);
    expect(code).toBe(1);
    return stderr;
  };
  return { s, gh, complete, refusal };
}

const WORKED = { branch: '002-totals', work: { ...TESTS, ...CODE } };
const subjects = (s: Scene) => s.repo.ask('log', '--format=%s', 'main..');
const isPushed = (s: Scene) => s.repo.ask('ls-remote', 'origin', '002-totals') !== '';

function hook(s: Scene, name: string, script: string): void {
  s.repo.put({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(s.dir, '.git/hooks', name), 0o755);
}

test('a drafted spec goes to a pull request that carries the evidence', async () => {
  const { s, gh, complete } = await running(
    [
      step('spec-lint'),
      { id: 'approve', completion: { require_approval: ['{spec}/'] } },
      step('branch'),
      perTask(
        { id: 'tests', run: 'checks', completion: { require_failing: true } },
        { id: 'code', run: 'checks', completion: { require_checks: ['test'] } },
        step('commit'),
      ),
      step('trace'),
      step('open-pr'),
    ],
    { change: `Sum $(it) <img src=x> @ann, fixes #1 with ${secrets.github_token}` },
  );
  await must(complete());
  await must(s.person('approve'));
  await must(s.person('waive', 'docs', '--for', '1h', '--reason', 'none needed'));
  await must(s.person('on'));
  for (const files of [{}, {}, TESTS, CODE, {}, {}]) {
    s.repo.put(files);
    await must(complete());
  }
  expect(await must(complete())).toContain('https://github.com/example/shop/pull/1');

  expect(subjects(s)).toBe('T007 Sum the cart (AC-001)');
  expect(s.repo.ask('status', '--porcelain')).toBe('');
  expect(s.repo.ask('show', 'origin/002-totals:specs/002-totals/tasks.md')).toContain('[x] T007');
  const [{ title = '', body = '', isDraft } = {}] = gh.pulls;
  expect([title, isDraft]).toEqual(['T007 Sum $(it) <img src=x> @ann, fixes #1 with [masked]', false]);
  expect(body).toMatch(/\| REQ-001: When .* \| AC-001: A cart .* \| tests\/cart.test.js:5 \| passed \|/);
  expect(body).toMatch(/tests \(T007\) \| red \| npm .*\n\| code \(T007\) \| green/);
  expect(body).toMatch(/approve \| specs\/002-totals\/spec.md/);
  expect(body).toMatch(/docs is waived .* none needed/);
  expect(body).not.toMatch(/[^\\]<img|@ann|#1|ghp_/);
}, 60_000);

test('a faulty spec is refused with its lines', async () => {
  const { refusal } = await running([step('spec-lint')], { work: { 'specs/002-totals/spec.md': `${SPEC}\nTBD` } });
  expect(await refusal()).toContain('specs/002-totals/spec.md:9: A placeholder');
});

test('a gap sends the run to its clean-up', async () => {
  const steps = [{ id: 'mend' }, step('trace', { on_fail: { goto: 'mend' } })];
  const { s, complete } = await running(steps, { branch: '002-totals' });
  await must(complete());
  await complete();
  expect(JSON.stringify(await statusOf(s))).toContain('No test that changed on this branch names AC-001');
});

describe('branch', () => {
  test('keeps a work branch, and gives it the upstream that a kill left out', async () => {
    const { s, complete } = await running([step('branch')]);
    s.repo.branch('mine');
    await must(complete());
    expect([s.repo.ask('branch', '--show-current'), s.repo.ask('config', 'branch.mine.remote')]).toEqual([
      'mine',
      'origin',
    ]);
  });

  test('asks for the CI scan before any code is written', async () => {
    const { s, complete, refusal } = await running([step('branch')], { base: NO_CI });
    expect(await refusal()).toContain('`strut init`');
    await must(s.strut('init'));
    await must(complete());
  });

  test('asks for no CI scan that policy does not want', async () => {
    const base = { ...NO_CI, '.strut.yml': 'gates: { secret-scan: { require_ci: false } }' };
    const { s, complete } = await running([step('branch')], { base });
    await must(s.person('trust'));
    await must(complete());
  });
});

describe('commit', () => {
  test('answers to the gates, and then ticks nothing', async () => {
    const work = { ...WORKED.work, 'src/key.js': `export const key = '${secrets.github_token}';\n` };
    const { s, refusal } = await running([perTask(step('commit'))], { ...WORKED, work });
    expect(await refusal()).toMatch(/\[secret-scan\].*src\/key.js/);
    expect(subjects(s)).toBe('');
    expect(readFileSync(join(s.dir, 'specs/002-totals/tasks.md'), 'utf8')).toContain('[ ]');
  });

  test("runs the repository's hooks, frees the claim, and commits once", async () => {
    const { s, complete, refusal } = await running([perTask(step('commit')), step('commit', { id: 'again' })], WORKED);
    await must(s.person('tasks', 'claim', 'T007', '--session', 'another'));
    hook(s, 'pre-commit', 'echo "tabs are banned"; exit 1');
    expect(await refusal()).toContain('tabs are banned');
    hook(s, 'pre-commit', 'exit 0');
    await must(complete());
    await must(complete());
    expect(subjects(s)).toBe('T007 Sum the cart (AC-001)');
    expect(await must(s.person('tasks', 'status'))).not.toContain('another');
  });
});

describe('open-pr', () => {
  const PR = step('open-pr', { run: ['commit', 'open-pr'] });

  test("updates the open pull request, keeps what people wrote, and leaves a fork's alone", async () => {
    const { gh, complete } = await running([PR, { ...PR, id: 'second' }, { ...PR, id: 'third' }], WORKED);
    await must(complete());
    const own = gh.pulls.map((pull) => ({
      ...pull,
      body: `Look here first.\n${pull.body.replace('Summary', 'Old')}\nThanks.`,
    }));
    const fork = {
      number: 2,
      url: 'fork',
      body: 'Mine',
      isCrossRepository: true,
      headRepositoryOwner: { login: 'eve' },
    };
    gh.set({ pulls: own.flatMap((pull) => [pull, { ...pull, ...fork }]) });
    await must(complete());
    expect(gh.pulls.map(({ body }) => body)).toEqual([
      expect.stringMatching(/^Look here first.\n<!-- strut:begin -->\n## Summary.*Thanks.$/s),
      'Mine',
    ]);
    expect(gh.calls.map(([, verb]) => verb)).toEqual(['list', 'create', 'list', 'edit']);
  });

  test('aims at the protected branch that the work left', async () => {
    const { s, gh, complete } = await running([PR], { work: WORKED.work });
    s.repo.branch('develop').git('commit', '-qm', 'Ahead', '--allow-empty').push();
    await must(s.strut('branch', '002-totals'));
    await must(complete());
    expect(gh.pulls).toMatchObject([{ baseRefName: 'develop' }]);
  });

  test('pushes nothing while gh is missing or logged out', async () => {
    const { s, gh, refusal } = await running([PR], WORKED);
    expect(await refusal(await pathWith('git', 'bash'))).toContain('https://cli.github.com');
    gh.set({ loggedIn: false });
    expect(await refusal()).toContain('`gh auth login`');
    expect(isPushed(s)).toBe(false);
  });

  test('names the fix where there is no remote', async () => {
    const { refusal } = await running([PR], { ...WORKED, remote: false });
    expect(await refusal()).toContain('git remote add origin');
  });

  test('has a way on where the push wants a CI scan', async () => {
    const { s, complete, refusal } = await running([PR], { ...WORKED, base: NO_CI });
    expect(await refusal()).toContain('`strut init`');
    expect(isPushed(s)).toBe(false);
    await must(s.strut('init'));
    await must(complete());
    expect(isPushed(s)).toBe(true);
  });

  test('opens nothing for code that a commit hook changed after its checks', async () => {
    const { s, gh, complete, refusal } = await running([{ ...PR, gate: { require_checks: ['test'] } }], WORKED);
    await must(s.strut('verify', 'test'));
    hook(s, 'pre-commit', 'echo "// formatted" >> src/cart.js; git add -A');
    expect(await refusal()).toContain('strut verify test');
    expect(gh.pulls).toEqual([]);
    await must(s.strut('verify', 'test'));
    await must(complete());
  });

  test('opens a draft under that modifier', async () => {
    const approval = { id: 'approve', completion: { require_approval: ['{spec}/'] } };
    const { s, gh, complete } = await running([approval, { ...PR, when: ['draft'] }], WORKED);
    await must(s.person('approve', '--set', 'draft'));
    await must(complete());
    await must(complete());
    expect(gh.pulls).toMatchObject([{ isDraft: true }]);
  });

  test.each(['post-commit', 'pre-push'])(
    'killed in the %s hook, it ends with one commit and one pull request',
    async (name) => {
      const { s, gh, complete } = await running([perTask(PR)], WORKED);
      hook(s, name, `rm "$0"; kill -KILL "$STRUT_PID"; sleep 5`);
      const line = `export STRUT_PID=$$; exec "$0" "$1" complete`;
      const launch = { home: s.home, cwd: s.dir, env: { ...s.agentEnv, PATH: gh.PATH } };
      expect(await exec('sh', ['-c', line, process.execPath, bundle('strut-workflow')], launch)).toMatchObject({
        code: null,
      });
      await must(complete());
      expect([subjects(s), gh.pulls.length]).toEqual(['T007 Sum the cart (AC-001)', 1]);
    },
    60_000,
  );
});
