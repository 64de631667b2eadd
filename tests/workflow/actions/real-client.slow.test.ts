import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { DIRECT_TESTS, type Findings, REQUEST, shop } from '../../support/played-agents.ts';
import { agentIn, playedModel, SHIPPED_AGENTS } from '../../support/played-model.ts';
import { runClient } from '../../support/real-client.ts';
import { scene } from '../../support/scene.ts';
import { installedHome, scratchDir } from '../../support/scratch.ts';
import { ScriptedGh } from '../../support/scripted-gh.ts';

const home = await installedHome();

async function session(findings: Findings, args?: string[]) {
  const project = scene((at) => shop(at, DIRECT_TESTS), home);
  const { dir } = project;
  const gh = new ScriptedGh(scratchDir());
  const models = new Map<string, string>();

  /** Types a prompt, and gives what `next` said last. No call may be refused on the way. */
  async function type(prompt: string): Promise<string> {
    const script = playedModel(dir, findings);
    const { results, requests } = await runClient({ home, cwd: dir, prompt, script, args, env: { PATH: gh.PATH } });
    expect(results.filter(({ isError }) => isError).map(({ text }) => text)).toEqual([]);
    expect(JSON.stringify(requests.at(-1))).not.toContain('[stop-gate]');
    for (const request of requests) models.set(agentIn(request) ?? 'main', request.model);
    return results.at(-1)?.text ?? '';
  }
  return { project, gh, models, type };
}

const PATHS: [string, Findings, string[]][] = [
  ['standard', {}, ['approve-spec', 'pr-review']],
  ['trust', { trust: true }, ['approve-spec', 'pr-review', 'accept-truth']],
  ['decompose', { decompose: true }, ['approve-spec', 'first-task', 'pr-review']],
  ['both', { trust: true, decompose: true }, ['approve-spec', 'first-task', 'pr-review', 'accept-truth']],
];

test.each(PATHS)('the %s path reaches a pull request', async (_, findings, gates) => {
  const { trust = false, decompose = false } = findings;
  const { project, gh, models, type } = await session(findings);
  const { repo } = project;

  let last = await type(`/run-strut ${REQUEST}`);
  expect(readFileSync(join(repo.dir, '.pipeline/request.md'), 'utf8')).toContain(REQUEST);
  for (const gate of gates) {
    expect(last).toMatch(new RegExp(`^Next step +${gate}:`));
    expect(gh.pulls).toHaveLength(gate === 'approve-spec' || gate === 'first-task' ? 0 : 1);
    expect(await project.person('approve')).toMatchObject({ code: 0 });
    last = await type('/run-strut');
  }

  const [pull] = gh.pulls;
  expect(gh.pulls).toMatchObject([{ state: 'OPEN', baseRefName: 'main' }]);
  expect(last).toContain('is finished');
  expect(last).toContain(pull?.url);
  expect(pull?.body).toMatch(/REQ-001.*AC-001.*tests\/cancel\.test\.js/);
  expect(pull?.body.includes('a cancelled copy comes out')).toBe(trust);

  const pushed = `origin/${pull?.headRefName}`;
  expect([repo.ask('status', '--porcelain'), repo.ask('rev-parse', 'HEAD')]).toEqual([
    '',
    repo.ask('rev-parse', pushed),
  ]);
  expect(repo.ask('rev-list', '--count', 'main')).toBe('1');
  const files = repo.ask('diff', '--name-only', 'main', pushed).split('\n');
  expect(files.filter((file) => file.startsWith('src/'))).toHaveLength(decompose ? 2 : 1);
  expect(files.includes('docs/decision-log.md')).toBe(trust);
  expect(files.filter((file) => file.startsWith('.pipeline'))).toEqual([]);

  expect(models.get('strut-implementer')).toContain('sonnet');
  expect(models.get('strut-security-reviewer')).toEqual(trust ? expect.stringContaining('opus') : undefined);
  expect(models.has('strut-adversary')).toBe(trust && decompose);
});

test('--step pauses after each agent, until the next prompt, and needs no permission prompt', async () => {
  const { type } = await session({}, ['--permission-mode', 'default']);
  expect(await type(`/run-strut --step ${REQUEST}`)).toMatch(/\.pipeline\/scan\.json\nNext step +classification/);
  expect(await type('/run-strut')).toMatch(/\.pipeline\/intent\.json\nNext step +spec/);
});

test('the client lists the skill, and each agent with the tools that it asks for', async () => {
  const args = ['--output-format', 'stream-json', '--verbose'];
  const { stdout, requests } = await runClient({ home, cwd: scratchDir(), script: [], args });
  const events = stdout.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
  expect(events.find(({ subtype }) => subtype === 'init').slash_commands).toContain('run-strut');
  for (const { name, frontMatter } of SHIPPED_AGENTS) {
    const { description, tools } = parse(frontMatter);
    expect(JSON.stringify(requests[0])).toContain(`- ${name}: ${description} (Tools: ${tools})`);
  }
});
