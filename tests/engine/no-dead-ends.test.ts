import { expect, test } from 'vitest';
import { adviceIn } from '../support/advice.ts';
import { scene } from '../support/scene.ts';
import { exec, installedHome } from '../support/scratch.ts';
import { worlds } from '../support/worlds.ts';

const home = await installedHome();

/** Runs a command once the hook lets it, doing whatever refusals say on the way. Resolves to how many there were. */
async function insist(here, command) {
  for (let refusals = 0; refusals < 3; refusals++) {
    const { decision, text } = await here.call('Bash', { command });
    if (decision === 'pass') {
      const env = { ...here.agentEnv, PATH: `${home}/.local/bin:${process.env.PATH}` };
      expect(await exec('bash', ['-c', command], { home, cwd: here.dir, env })).toMatchObject({ code: 0 });
      return refusals;
    }
    expect(adviceIn(text), text).not.toEqual([]);
    for (const advice of adviceIn(text)) {
      if ('run' in advice) await insist(here, advice.run);
      else expect(await here.write(advice.write, advice.content)).toMatchObject({ decision: 'pass' });
    }
  }
  throw new Error(`Following refusals never let this through: ${command}`);
}

test.each(Object.keys(worlds))('from %s, following refusals reaches a source write and a commit', async (world) => {
  const here = scene(world, home);
  expect(await insist(here, "mkdir -p src && echo 'export const fresh = 1;' > src/fresh.js")).toBeLessThanOrEqual(1);
  if (world === 'no-git') here.repo.init();
  const stage = world === 'conflict' ? 'git checkout --ours src/cart.js && git add src' : 'git add src/fresh.js';
  await insist(here, `${stage} && git commit -qm Fresh`);
  expect(here.repo.ask('ls-tree', '-r', '--name-only', 'HEAD')).toContain('src/fresh.js');
});
