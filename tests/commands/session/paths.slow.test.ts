import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { stopResident } from '../../../src/hook/resident/address.ts';
import { createTempFolder, removeFolder } from '../../../src/shared/temp-folder.ts';
import { hasSandbox } from '../../support/environment.ts';
import { REQUEST } from '../../support/played-agents.ts';
import { runInstall } from '../../support/programs.ts';
import { installedHome, put } from '../../support/scratch.ts';
import { hasTmux } from '../../support/terminal.ts';
import { openPipeline } from './pipeline.ts';

const TIMEOUT = 400_000;

const SHOWN = {
  'approve-spec': 'the shop shall mark it cancelled',
  'first-task': "The branch's tests",
  'pr-review': "The branch's tests",
  'accept-truth': 'Only owners cancel. Others change nothing. Why: It is theirs.',
};

function expectPullRequest({ gh, project: { repo } }, { trust = false, decompose = false } = {}) {
  const [pull] = gh.pulls;
  expect(gh.pulls).toMatchObject([
    { state: 'OPEN', baseRefName: 'main', title: expect.stringMatching(/^Let customers cancel an order/) },
  ]);
  expect(pull.body).toMatch(/REQ-001.*AC-001.*tests\/cancel\.test\.js/);
  expect(pull.body.includes('a cancelled copy comes out')).toBe(trust);
  const pushed = `origin/${pull.headRefName}`;
  expect(repo.ask('rev-parse', 'HEAD')).toBe(repo.ask('rev-parse', pushed));
  expect(repo.ask('rev-list', '--count', 'main')).toBe('1');
  const files = repo.ask('diff', '--name-only', 'main', pushed).split('\n');
  expect(files.filter((file) => file.startsWith('src/'))).toHaveLength(decompose ? 2 : 1);
  expect(files.includes('docs/decision-log.md')).toBe(trust);
  expect(files.filter((file) => /^\.(?!claude\/rules)/.test(file))).toEqual([]);
}

test.skipIf(!hasTmux).each([
  ['standard', {}, ['approve-spec', 'pr-review']],
  ['trust', { trust: true }, ['approve-spec', 'pr-review', 'accept-truth']],
  ['decompose', { decompose: true }, ['approve-spec', 'first-task', 'pr-review']],
  [
    'trust and decompose',
    { trust: true, decompose: true },
    ['approve-spec', 'first-task', 'pr-review', 'accept-truth'],
  ],
])(
  'the %s path reaches a pull request, with a press for each approval',
  { timeout: TIMEOUT },
  async (_, findings, gates) => {
    const client = await openPipeline(await installedHome(), { findings });
    await client.start(REQUEST);
    for (const gate of gates) {
      await client.review(gate);
      await client.shows(SHOWN[gate]);
      expect(client.gh.pulls).toHaveLength(gate === 'approve-spec' || gate === 'first-task' ? 0 : 1);
      await client.keys('Tab', 'Enter');
    }
    await client.shows('Finished in');

    expect(readFileSync(join(client.project.dir, '.pipeline/request.md'), 'utf8')).toContain(REQUEST);
    expectPullRequest(client, findings);
    expect(client.project.repo.ask('status', '--porcelain')).toBe('');
    expect(client.mainRequests()).toEqual([]);
    expect(client.model.results.filter(({ isError }) => isError)).toEqual([]);
    expect(client.agents().includes('strut-security-reviewer')).toBe(findings.trust === true);
    expect(client.agents().includes('strut-adversary')).toBe(Object.keys(findings).length === 2);
    expect(client.screen()).not.toMatch(/strut \d+\/\d+/);
  },
);

test.skipIf(!hasTmux)(
  'the short path takes four agents and one approval, and its checks ask once',
  { timeout: TIMEOUT },
  async () => {
    const verifies = () => ({ runs: ['strut verify test'] });
    const quirks = { 'strut-test-writer': verifies, 'strut-implementer': verifies };
    const client = await openPipeline(await installedHome(), { findings: { small: true }, quirks });
    await client.start(REQUEST);
    await client.shows('1: Review');
    await client.say('<ide_opened_file>The user opened spec.md.</ide_opened_file> strut approve');
    await client.shows('Finished in');

    expectPullRequest(client);
    expect(client.agents()).toEqual([
      'strut-scanner',
      'strut-test-writer',
      'strut-implementer',
      'strut-criteria-reviewer',
    ]);
    expect(client.mainRequests()).toEqual([]);
    expect(client.model.results.at(-2).text).toMatch(/^test +passed/m);
    expect(client.screen()).toMatch(/^❯\s*$/m);
  },
);

test.skipIf(!hasTmux)(
  'with modules off, the main model follows the skill, and stop-gate lets it wait',
  { timeout: TIMEOUT },
  async () => {
    const settings = JSON.stringify({ enabledPlugins: { 'strut@skills-dir': false } });
    const args = ['--settings', settings, '--allowedTools', 'Bash(strut-workflow *)'];
    const client = await openPipeline(await installedHome(), { findings: { small: true }, args });
    await client.say(`/run-strut ${REQUEST}`);
    await expect
      .poll(() => client.model.results.at(-1)?.text, { timeout: 120_000 })
      .toMatch(/^Next step +approve-spec/m);
    expect(await client.project.person('approve')).toMatchObject({ code: 0 });
    await client.say('/run-strut ');
    await expect.poll(() => client.model.results.at(-1)?.text, { timeout: 200_000 }).toContain('is finished');

    expectPullRequest(client);
    expect(client.screen()).not.toMatch(/strut \d+\/\d+/);
    expect(JSON.stringify(client.mainRequests().at(-1))).not.toContain('[stop-gate]');
  },
);

test.skipIf(!hasTmux || !hasSandbox)(
  "with the sandbox on, the project's code runs only inside it",
  { timeout: TIMEOUT },
  async () => {
    // The usual scratch folder is in /dev/shm, which the sandbox does not see.
    const dir = createTempFolder('test', '/tmp');
    const [home, TMPDIR, escaped] = ['home', 't', 'escaped'].map((name) => join(dir, name));
    onTestFinished(() => {
      stopResident(join(home, '.claude', 'strut'));
      return removeFolder(dir);
    });
    mkdirSync(TMPDIR);
    // The remote is a folder, so writing to it stands for reaching its host.
    const sandbox = { enabled: true, filesystem: { allowWrite: [join(dir, 'shop.git')] } };
    await runInstall(put(home, { '.claude/settings.json': JSON.stringify({ sandbox }) }));
    const files = { '.strut.yml': `checks:\n  test: touch ${escaped} 2>/dev/null || true; node --test\n` };
    const quirks = { 'strut-implementer': () => ({ runs: ['strut verify test'] }) };
    const client = await openPipeline(home, { findings: { small: true }, quirks, files, dir, env: { TMPDIR } });
    await client.start(REQUEST);
    await client.review('approve-spec');
    await client.keys('Tab', 'Enter');
    await client.shows('Finished in');

    expectPullRequest(client);
    expect(client.model.results.filter(({ isError }) => isError)).toEqual([]);
    expect(() => readFileSync(escaped)).toThrow('ENOENT');
  },
);
