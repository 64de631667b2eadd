// The released version stores things through its own commands and hooks. Then this build is installed over it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { currentRuntime } from '../../src/shared/current-runtime.ts';
import { CAREFUL, SOURCE } from '../commands/loop/agents.ts';
import { rowOf } from '../commands/loop/real-loop.ts';
import { runInstall } from '../support/programs.ts';
import { exec, put, scratchDir } from '../support/scratch.ts';
import { TEST } from '../support/worlds.ts';
import { complete, nextOf, playLoop, playPipeline, verifyAsTold, work } from './drivers.ts';
import { Project } from './project.ts';
import { buildRelease, hasRelease } from './release.ts';

const MINUTES = 60_000;

const TOTAL = 'export const total = (prices) => prices.reduce((a, b) => a + b, 0);\n';

const rule = (id: string) => `rules:\n  - { id: ${id}, paths: [${id}/], message: These stay as they are. }\n`;

const MODULE = `import { defineModule, refuse } from 'strut/module';
export default defineModule({
  id: 'no-notes',
  description: 'Notes go elsewhere.',
  on: ['PreToolUse'],
  async check({ changesTo }) {
    for (const { files } of await changesTo('docs'))
      if (files.some(({ path }) => path === 'NOTES.md')) return refuse('Notes go elsewhere.', 'use the wiki');
  },
});
`;

const WORKFLOW = `name: announce
steps:
  - { id: draft, completion: { require_files: [docs/draft.md] } }
  - { id: sign, completion: { require_approval: [docs/draft.md] } }
  - { id: publish, allow: { write: [docs/news.md] }, completion: { require_files: [docs/news.md] } }
`;

describe.runIf(hasRelease || process.env.REQUIRE_HISTORY)('after an upgrade', { timeout: 10 * MINUTES }, () => {
  const home = scratchDir();
  const strutDir = join(home, '.claude/strut');
  const uses: (() => Promise<void>)[] = [];

  /** Has the release do `use` in a project of its own. The result is there once the upgrade is done. */
  function stored<T>(files: Record<string, string | null>, use: (project: Project) => Promise<T>) {
    const made = {} as { project: Project; before: T };
    uses.push(async () => {
      made.project = new Project(home, files);
      made.before = await use(made.project);
    });
    return made;
  }

  let log: string;
  let entries: object[];
  const allEntries = (): Promise<object[]> => new Project(home).json('strut log --all --limit 100000');

  beforeAll(async () => {
    expect(await exec(process.execPath, [buildRelease(), 'install'], { home })).toMatchObject({ code: 0 });
    put(strutDir, {
      'policy.yml': `${rule('vendor')}tasks: { lapse_minutes: 120 }\n`,
      'workflows/announce.yml': WORKFLOW,
    });
    for (const use of uses) await use();
    entries = await allEntries();
    log = readFileSync(join(strutDir, 'audit.jsonl'), 'utf8');

    const release = currentRuntime(strutDir)?.name;
    await runInstall(home);
    expect(currentRuntime(strutDir)?.name).not.toBe(release);
  }, 20 * MINUTES);

  test('the audit log has every entry, and its chain holds', async () => {
    expect(readFileSync(join(strutDir, 'audit.jsonl'), 'utf8').slice(0, log.length)).toBe(log);
    expect(entries.length).toBeGreaterThan(100);
    expect((await allEntries()).slice(0, entries.length)).toEqual(entries);
    await new Project(home).must('strut log --verify');
  });

  const refused = stored({}, async (project) => {
    expect((await project.askToWrite('src/new.js')).gates).toContain('branch');
    return project.json<object[]>('strut log');
  });
  test("a project's log is still its own", async () => {
    expect(refused.before).toMatchObject([{ decision: 'deny' }]);
    expect(await refused.project.json('strut log')).toEqual(refused.before);
  });

  test('the doctor finds no fault', async () => {
    expect(await refused.project.must('strut doctor')).toMatch(/database.*opens and is sound/);
  });

  describe.each<[string, Record<string, string>, string, string, string[]]>([
    ['the global policy', {}, 'true', 'vendor/notes.md', ['vendor']],
    ["a project's policy", { '.strut.yml': rule('legal') }, 'true', 'legal/terms.md', ['legal']],
    ['`strut off`', {}, 'strut off', 'src/new.js', []],
    ['a waiver for a time', {}, 'strut waive vendor --for 2d --reason patch', 'vendor/notes.md', []],
    [
      'a waiver for a branch',
      {},
      'strut branch 001-cart && strut waive test-first --branch --reason spike',
      'src/new.js',
      [],
    ],
    ['trust in a module', { '.strut/modules/no-notes.ts': MODULE }, 'strut trust', 'NOTES.md', ['no-notes']],
    ['trust in a looser policy', { '.strut.yml': 'gates: { vendor: off }\n' }, 'strut trust', 'vendor/notes.md', []],
    ['the lack of trust', { '.strut.yml': 'gates: { vendor: off }\n' }, 'true', 'vendor/notes.md', ['vendor']],
    [
      "a branch's choice of spec",
      { 'tests/a.test.js': '' },
      'strut branch basket && strut spec use 001-cart',
      'src/new.js',
      ['test-first'],
    ],
    [
      "another session's claim",
      { '.strut.yml': 'gates: { test-first: off }\n' },
      'strut branch 001-cart-T002 && strut tasks claim T002 --session another',
      'src/new.js',
      ['task-claim'],
    ],
  ])('%s', (_, files, line, path, gates) => {
    const verdict = { decision: gates.length ? 'deny' : 'pass', gates };
    const use = stored(files, async (project) => {
      await project.must(line);
      return project.askToWrite(path);
    });
    test('still decides a write', async () => {
      const after = await use.project.askToWrite(path);
      // The last release gave a new branch an upstream that did not exist, which now earns a warning.
      after.gates = after.gates.filter((gate) => gate !== 'remote-tracking');
      expect([use.before, after]).toMatchObject([verdict, verdict]);
    });
  });

  const checked = stored({ '.strut.yml': 'gates: { test-first: { require: red } }\n' }, async (project) => {
    await project.must('strut branch 001-cart && strut verify test');
    await project.write({ 'tests/cart.test.js': TEST });
    expect((await project.askToWrite('src/cart.js')).gates).toEqual(['test-first']);
    expect(await project.type('strut verify test')).toMatchObject({ code: 1 });
  });
  test('tests that were seen red still open the source', async () => {
    expect(await checked.project.askToWrite('src/cart.js')).toMatchObject({ decision: 'pass' });
  });

  const passed = stored({}, async (project) => {
    await project.must('strut branch 001-cart');
    await project.write({ 'tests/cart.test.js': TEST, 'src/cart.js': TOTAL });
    await project.must('strut verify test');
  });
  test('a pass still backs the claim that the tests pass, after one more run at most', async () => {
    const claim = () => passed.project.fire('Stop', { last_assistant_message: 'All tests pass.' });
    await verifyAsTold(passed.project, (await claim()).text);
    expect(await claim()).toMatchObject({ decision: 'pass' });
  });

  const custom = stored({}, async (project) => {
    await project.must('strut branch docs/news && strut-workflow start announce');
    await project.write({ 'docs/draft.md': '# Sale\n' });
    await project.must('strut-workflow complete draft && strut approve');
  });
  test('a custom workflow keeps its approval, and ends', async () => {
    const { project } = custom;
    await project.must('strut-workflow validate announce && strut-workflow complete sign');
    expect((await project.askToWrite('docs/guide.md')).gates).toContain('workflow-gate');
    await project.write({ 'docs/news.md': '# Sale\n' });
    await project.must('strut-workflow complete publish');
    expect(await nextOf(project)).toMatchObject({ state: 'finished' });
  });

  const feature = stored({}, async (project) => {
    await project.must('strut branch 001-cart && strut-workflow start feature && strut-workflow complete spec');
    await project.write({ 'specs/001-cart/plan.md': '# Plan\n\nSum the prices in src/cart.js.\n' });
    await complete(project, 'plan');
    await project.write({ 'specs/001-cart/tasks.md': '- [ ] T001 Sum the cart (AC-001)\n' });
    await complete(project, 'tasks');
    await project.write({ 'tests/cart.test.js': TEST });
    await project.must('! strut verify test && strut-workflow complete tests');
    await project.write({ 'src/cart.js': TOTAL });
    await project.must('strut verify');
  });
  test('a feature past its red step keeps its tests frozen, and ends in a commit of its work', async () => {
    const { project } = feature;
    expect(await nextOf(project)).toMatchObject({ step: 'code' });
    expect((await project.askToWrite('tests/cart.test.js')).gates).toEqual(['workflow-gate']);
    await complete(project, 'code');
    await project.write({ 'docs/guide.md': '# Guide\n\nThe total is the sum of the prices.\n' });
    await complete(project, 'docs');
    expect(await nextOf(project)).toMatchObject({ state: 'finished' });
    const tool_input = { command: 'git add -A && git commit -m "Sum the cart"' };
    expect(await project.fire('PreToolUse', { tool_name: 'Bash', tool_input })).toMatchObject({ decision: 'pass' });
  });

  const PIPELINE =
    'scan classification intent spec spec-review approve-spec branch tests code review commit build pr pr-review truth'.split(
      ' ',
    );
  describe.each([
    ['a contract written', 'intent'],
    ['its spec approved', 'approve-spec'],
    ['its code written, and not committed', 'code'],
    ['its reviews written', 'review'],
  ])('a pipeline run with %s', (_, step) => {
    const run = stored({}, async (project) => {
      await project.must("strut-workflow start strut --change 'Let customers cancel an order'");
      await playPipeline(project, step);
      await work(project, await nextOf(project));
    });
    test('takes that work as it is, and goes on to a pull request', async () => {
      const { project } = run;
      await complete(project, step);
      expect(await playPipeline(project)).toEqual(PIPELINE.slice(PIPELINE.indexOf(step) + 1));
      const [pull, ...others] = project.gh.pulls;
      expect([pull?.state, others]).toEqual(['OPEN', []]);
      for (const row of [
        /^\| approve-spec \| specs\//m,
        /^\| tests \(T001\) \| red \|/m,
        /^\| spec-review \| PASS \|/m,
      ])
        expect(pull?.body).toMatch(row);
      const pushed = project.repo.ask('diff', '--name-only', `main...origin/${pull?.headRefName}`);
      expect(pushed).toMatch(/^specs\/.*\/spec.md\nspecs\/.*\/tasks.md\nsrc\/cancel.js\ntests\/cancel.test.js$/);
    });
  });

  const LOOP = 'specify spec-review explore plan tasks tests code review review'.split(' ');
  describe.each([
    ['its spec', '[spec]', 1],
    ['its sign-off', '[premerge]', LOOP.length],
  ])('a loop that waits for the approval of %s', (_, gates, done) => {
    const files = {
      '.strut.yml': `loop: { require_human_gates: ${gates} }\n`,
      'docs/cancel/PRD.md': SOURCE,
      'TODO.md': null,
    };
    const loop = stored(files, (project) => playLoop(project, 'strut loop docs/cancel'));
    test('goes on to a pull request with the command that it gave, and repeats no stage', async () => {
      const { project, before } = loop;
      expect(before, before.stderr).toMatchObject({
        stages: LOOP.slice(0, done),
        stdout: expect.stringContaining('Waiting for you'),
      });
      const end = await playLoop(project, rowOf(before, 'To go on'));
      expect(end, end.stdout + end.stderr).toMatchObject({ code: 0, stages: LOOP.slice(done) });
      expect(project.gh.pulls).toMatchObject([{ state: 'OPEN', headRefName: 'loop/cancel' }]);
      expect(project.repo.ask('show', 'origin/loop/cancel:src/cancel.js')).toBe(CAREFUL.trim());
    });
  });
});
