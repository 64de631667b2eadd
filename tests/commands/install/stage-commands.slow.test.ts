import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Home } from '../../support/home.ts';
import { runClient, writeStep } from '../../support/real-client.ts';
import { scratchDir } from '../../support/scratch.ts';
import { worlds } from '../../support/worlds.ts';

const STAGES = ['specify', 'spec-review', 'explore', 'plan', 'tasks', 'implement', 'review', 'verify'];
const COMMANDS = STAGES.map((stage) => `strut-${stage}`);

test('the client lists each stage, and one that is typed gets its agent to work with no run', async () => {
  const home = await new Home().installShared();
  const cwd = worlds.ready(join(scratchDir(), 'shop')).dir;
  const plan = join(cwd, 'specs/001-cart/plan.md');
  const input = { subagent_type: 'strut-planner', description: 'Plan', prompt: 'Step plan.', run_in_background: false };
  const { stdout, requests } = await runClient({
    home: home.dir,
    cwd,
    prompt: '/strut-plan 001-cart',
    args: ['--verbose'],
    script: [{ tool: 'Agent', input }, writeStep(plan, '# Plan\n')],
  });

  const { slash_commands, agents } = JSON.parse(stdout).find(({ subtype }) => subtype === 'init');
  expect(slash_commands).toEqual(expect.arrayContaining(COMMANDS));
  const texts = COMMANDS.map((name) => home.read(`.claude/skills/${name}/SKILL.md`)).join();
  expect(agents).toEqual(expect.arrayContaining([...texts.matchAll(/`(strut-[a-z-]+)`/g)].map(([, name]) => name)));

  const first = JSON.stringify(requests[0]);
  expect(first).toContain('<request>001-cart</request>');
  expect(first, 'the model is not offered the others').not.toContain('strut-explore');
  expect(JSON.stringify(requests)).toContain('You decide how an approved spec gets built');
  expect(existsSync(plan)).toBe(true);
});
