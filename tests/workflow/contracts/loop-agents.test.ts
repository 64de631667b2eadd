import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../../support/environment.ts';
import { must } from '../../support/running-workflow.ts';
import { hand, missing, owing, running } from './handing.ts';

function examplesOf(agent: string): string[] {
  const text = readFileSync(join(ROOT, `plugin/agents/strut-${agent}.md`), 'utf8');
  return text.split(/^```\w*\n/m).filter((_, at) => at % 2);
}

test("the examples of the loop's own agents pass the lint and meet their contracts", async () => {
  const [[spec = '', questions], [, tasks = '']] = [examplesOf('specifier'), examplesOf('planner')];
  const s = await running([owing('questions'), owing('readiness')]);
  s.repo.put({ 'specs/001-cart/spec.md': spec, 'specs/001-cart/tasks.md': tasks });
  await must(s.strut('spec', 'lint'));
  await hand(s, 'questions', questions);
  await must(s.strut('workflow', 'complete'));
  await hand(s, 'readiness', examplesOf('readiness-reviewer')[0]);
  expect(await missing(s)).toBe('');
});
