import { expect } from 'vitest';
import { adviceIn } from './advice.ts';
import type { Scene } from './scene.ts';
import { exec } from './scratch.ts';

/**
 * Runs a command once the hook lets it, doing whatever refusals say on the way. Resolves to how many there were.
 * strut must be installed in the scene's HOME.
 */
export async function insist(here: Scene, command: string, cwd = here.dir): Promise<number> {
  const { home } = here;
  for (let refusals = 0; refusals < 3; refusals++) {
    const { decision, text } = await here.call('Bash', { command }, { cwd });
    if (decision === 'pass') {
      const env = { ...here.agentEnv, PATH: `${home}/.local/bin:${process.env.PATH}` };
      expect(await exec('bash', ['-c', command], { home, cwd, env })).toMatchObject({ code: 0 });
      return refusals;
    }
    expect(adviceIn(text), text).not.toEqual([]);
    const start = /^These paths and commands start from (.*)\.$/m.exec(text)?.[1] ?? cwd;
    for (const advice of adviceIn(text)) {
      if ('run' in advice) await insist(here, advice.run, start);
      else expect(await here.write(`${start}/${advice.write}`, advice.content)).toMatchObject({ decision: 'pass' });
    }
  }
  throw new Error(`Following refusals never let this through: ${command}`);
}
