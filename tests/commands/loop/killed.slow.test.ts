import { expect, test } from 'vitest';
import { installedHome } from '../../support/scratch.ts';
import { CALLS } from './agents.ts';
import { RealLoop } from './real-loop.ts';
import { DOCUMENTS } from './shop.ts';

const ENGINE_STAGES = ['lint', 'commit', 'verify', 'wrap-up', 'pr'];

test('after kill -9 at each stage, only the interrupted call is made again, and there is one pull request', async () => {
  const loop = new RealLoop({ loop: { require_human_gates: [] } }, await installedHome()).withClient();
  const killedAt: string[] = [];
  const repeated: string[] = [];
  function kill(stage: string): boolean {
    if (killedAt.includes(stage)) return false;
    killedAt.push(stage);
    return loop.child?.kill('SIGKILL') ?? false;
  }
  // The audit is the second call of its stage, so the review before it must not be paid for again.
  loop.written = ({ stage, agent }) => {
    if ((stage !== 'review' || agent === 'strut-security-reviewer') && kill(stage)) repeated.push(stage);
  };
  loop.onProgress = (line) => {
    const stage = /iteration \S+ +(\S+)/.exec(line)?.[1] ?? '';
    if (ENGINE_STAGES.includes(stage)) kill(stage);
  };

  let exit = await loop.type(`strut loop ${DOCUMENTS}`);
  expect((await loop.type('strut loop --list')).stdout).toContain('stopped');
  while (exit.code === null) exit = await loop.type('strut loop --resume');

  expect(exit, exit.stdout).toMatchObject({ code: 0 });
  expect(killedAt.toSorted()).toEqual([...new Set(CALLS), ...ENGINE_STAGES].sort());
  expect(loop.calls.map(({ stage }) => stage).sort()).toEqual([...CALLS, ...repeated].sort());
  expect(loop.gh.pulls).toMatchObject([{ isDraft: true }]);
}, 400_000);
