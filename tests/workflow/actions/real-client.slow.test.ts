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

test('with -p, the main model takes a change with a trust signal to a pull request', async () => {
  const { project, gh, models, type } = await session({ trust: true });
  const { repo } = project;

  let last = await type(`/run-strut ${REQUEST}`);
  expect(readFileSync(join(repo.dir, '.pipeline/request.md'), 'utf8')).toContain(REQUEST);
  for (const gate of ['approve-spec', 'pr-review', 'accept-truth']) {
    expect(last).toMatch(new RegExp(`^Next step +${gate}:`, 'm'));
    expect(await project.person('approve')).toMatchObject({ code: 0 });
    last = await type('/run-strut');
  }

  expect(gh.pulls).toMatchObject([{ state: 'OPEN', baseRefName: 'main' }]);
  expect(last).toContain('is finished');
  expect(last).toContain(gh.pulls[0]?.url);
  expect(repo.ask('status', '--porcelain')).toBe('');
  expect(repo.ask('rev-parse', 'HEAD')).toBe(repo.ask('rev-parse', '@{upstream}'));
  expect(models.get('strut-implementer')).toContain('sonnet');
  expect(models.get('strut-security-reviewer')).toContain('opus');
});

test('--step pauses after each agent, until the next prompt, and needs no permission prompt', async () => {
  const { type } = await session({}, ['--permission-mode', 'default']);
  expect(await type(`/run-strut --step ${REQUEST}`)).toMatch(/\.pipeline\/scan\.json\nNext step +classification/);
  expect(await type('/run-strut')).toMatch(/\.pipeline\/intent\.json\nNext step +spec/);
});

test('the client lists the skill, and offers the agents only to a session that follows it', async () => {
  const args = ['--output-format', 'stream-json', '--verbose'];
  const plain = await runClient({ home, cwd: scratchDir(), script: [], args });
  const events = plain.stdout.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
  expect(events.find(({ subtype }) => subtype === 'init').slash_commands).toContain('run-strut');

  const following = await runClient({ home, cwd: scratchDir(), script: [], prompt: '/run-strut' });
  for (const { name, frontMatter } of SHIPPED_AGENTS) {
    const { description, tools } = parse(frontMatter);
    expect(JSON.stringify(plain.requests[0])).not.toContain(`- ${name}:`);
    expect(JSON.stringify(following.requests[0])).toContain(`- ${name}: ${description} (Tools: ${tools})`);
  }
});
