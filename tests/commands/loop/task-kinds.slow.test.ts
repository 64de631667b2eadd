import { expect, test } from 'vitest';
import { KINDS, type Kind, SHOP_FILES, specOfKind } from '../../support/task-kinds.ts';
import { workOf } from './agents.ts';
import { PlayedLoop } from './played-loop.ts';

test.each<[Kind, string, string, string]>([
  ['docs', 'code', 'loop/cancel', 'needs no test'],
  ['tests', 'add-tests', 'loop/cancel', 'tests/tip.test.js:5'],
  ['refactor', 'refactor', 'refactor/cancel', 'needs no test'],
])('a [%s] task reaches a pull request, also after a wait', async (kind, stage, branch, traced) => {
  const loop = new PlayedLoop({ files: SHOP_FILES, loop: { require_human_gates: ['premerge'] } });
  loop.quirks = {
    specify: (brief) => ({ ...workOf(brief), ...specOfKind(kind, brief.spec).spec }),
    tasks: ({ spec }) => specOfKind(kind, spec).tasks,
    [stage]: () => KINDS[kind].writes,
  };
  const gate = await loop.start();
  expect(gate, gate.why).toMatchObject({ state: 'waiting', branch });
  const end = await loop.follow(gate);
  expect(end, end.why).toMatchObject({ state: 'finished', branch });
  expect(loop.stages.slice(loop.stages.indexOf('tasks') + 1)).toEqual([stage, 'review', 'review']);
  expect(loop.gh.pulls).toMatchObject([{ headRefName: branch, url: end.why }]);
  expect(loop.read(end.report)).toContain(traced);
});
