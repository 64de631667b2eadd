// Traces each requirement to its criteria, each criterion to its tests, and each test to its recorded result.

import type { Project } from '../../project/project.ts';
import { type Problem, run } from '../../shared/problem.ts';
import { Checks } from '../checks/checks.ts';
import type { CheckStatus } from '../checks/problems.ts';
import { parseSpecDocument, type SpecEntry, statementsOf } from './document.ts';
import { withLocation } from './finding.ts';
import { isRequirementId } from './ids.ts';
import { type LinkedTestResult, linkedTestResult } from './linked-test-result.ts';
import { allLinkedTests, changedLinkedTests, type LinkedTest } from './linked-tests.ts';
import { missingLinks } from './lint.ts';
import { readMustNeverRules } from './must-never.ts';
import { readSpecFile } from './spec-files.ts';

/** A criterion or a MUST NEVER rule, with the tests that name it. */
export interface TracedItem {
  id: string;
  text: string;
  file: string;
  line: number;
  tests: (Pick<LinkedTest, 'id' | 'file' | 'line'> & LinkedTestResult)[];
  result: LinkedTestResult['result'] | 'no-test';
}

export type SpecTrace = Awaited<ReturnType<typeof traceSpec>>;

/** One test that ran is enough for a criterion, unless another failed. */
function traceItem(item: Omit<TracedItem, 'tests' | 'result'>, all: LinkedTest[], status: CheckStatus): TracedItem {
  const tests = all
    .filter(({ id }) => id === item.id)
    .map((test) => ({ id: test.id, file: test.file, line: test.line, ...linkedTestResult(test, status) }));
  const results = tests.map(({ result }) => result);
  const ran = results.find((result) => result !== 'skipped' && result !== 'left-out');
  return { ...item, tests, result: results.includes('failed') ? 'failed' : (ran ?? results[0] ?? 'no-test') };
}

const TEST_GAPS: Partial<Record<TracedItem['result'], [problem: string, next: string]>> = {
  skipped: ['is skipped, or still to do', 'make it run, and pass'],
  'left-out': ['is not among those that the test command ran', 'make the command run it, with the id in its name'],
  failed: ['failed', 'make it pass'],
  'never-run': ['was not reached, as the test command stopped first', 'make the command run it'],
};

/** What keeps an item from counting as tested. With `isUnproven`, another gap already says that the tests fail. */
function gapOf(item: TracedItem, isUnproven: boolean): Problem[] {
  const { id, tests, result } = item;
  if (result === 'no-test') {
    const [problem, what] = id.startsWith('MN-')
      ? [`No test names the MUST NEVER ${id} outside a comment.`, 'a test that tries it and sees it refused']
      : [`No test that changed on this branch names ${id} outside a comment.`, 'a test of it'];
    return [withLocation({ ...item, problem, next: `write ${what}, with ${id} in its name` })];
  }
  const test = tests.find((it) => it.result === result);
  const gap = TEST_GAPS[result];
  if (!test || !gap || (isUnproven && (result === 'failed' || result === 'never-run'))) return [];
  return [withLocation({ ...test, problem: `The test for ${id} ${gap[0]}.`, next: gap[1] })];
}

/** Rules are traced only under `trust`. If the tests have no pass for this code, that is `unproven` and a gap. */
export async function traceSpec(project: Project, spec: string, { trust }: { trust: boolean }) {
  const checkout = project.requireCheckout();
  const checks = new Checks(project);
  const status = await checks.status('test');
  const { entries } = parseSpecDocument(readSpecFile(project, spec));
  const itemOf = (it: SpecEntry) => ({ id: it.id, text: statementsOf(it).join(' '), file: spec, line: it.line });
  const criterionItems = entries.filter(({ id }) => !isRequirementId(id)).map(itemOf);
  const ids = criterionItems.map(({ id }) => id);
  const criterionTests = await changedLinkedTests(checkout, ids);
  const criteria = criterionItems.map((item) => traceItem(item, criterionTests, status));
  const requirements = entries
    .filter(({ id }) => isRequirementId(id))
    .map((entry) => ({ ...itemOf(entry), criteria: entry.links.filter((id) => ids.includes(id)) }));
  const rules = trust ? readMustNeverRules(project) : [];
  const ruleIds = rules.map(({ id }) => id);
  const ruleTests = await allLinkedTests(checkout, ruleIds);
  const mustNevers = rules.map((rule) => traceItem(rule, ruleTests, status));

  const next = `${run('strut', 'spec', 'lint', spec)} and fix what it reports`;
  const unproven = await checks.problems(['test']);
  const gaps = [
    ...[...missingLinks(entries)].map((finding) => withLocation({ ...finding, file: spec, next })),
    ...[...criteria, ...mustNevers].flatMap((item) => gapOf(item, unproven.length > 0)),
    ...unproven,
  ];
  const codeHash = await checks.codeHash();
  return { ok: !gaps.length, spec, codeHash, requirements, criteria, mustNevers, gaps, unproven: unproven[0] };
}
