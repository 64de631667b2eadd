// Traces each requirement to its criteria, each criterion to its tests, and each test to its recorded result.

import { posix } from 'node:path';
import type { Project } from '../../project/project.ts';
import { changedFiles } from '../../project/repo/changed-files.ts';
import { type Problem, run } from '../../shared/problem.ts';
import { Checks } from '../checks/checks.ts';
import type { CheckStatus } from '../checks/problems.ts';
import { citedTests } from './cited-tests.ts';
import { withLocation } from './finding.ts';
import type { Citing, SpecItem } from './forms/form.ts';
import { type LinkedTestResult, linkedTestResult } from './linked-test-result.ts';
import { allLinkedTests, changedLinkedTests, type LinkedTest } from './linked-tests.ts';
import { readMustNeverRules } from './must-never.ts';
import { readSpec } from './read-spec.ts';
import { coveredWithoutTests } from './spec-tasks.ts';

/** A criterion or a MUST NEVER rule, with the tests that name it. */
export interface TracedItem extends SpecItem {
  tests: (Pick<LinkedTest, 'id' | 'file' | 'line'> & LinkedTestResult)[];
  /** `not-needed`: it has no test, and is about documents or a refactoring, which a review checks. */
  result: LinkedTestResult['result'] | 'no-test' | 'not-needed';
}

export type SpecTrace = Awaited<ReturnType<typeof traceSpec>>;

/** One test that ran is enough for a criterion, unless another failed. */
function traceItem(item: SpecItem, all: LinkedTest[], status: CheckStatus): TracedItem {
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
function gapOf(item: TracedItem, isUnproven: boolean, citing?: Citing): Problem[] {
  const { id, tests, result } = item;
  if (result === 'no-test') {
    const [problem, what] = id.startsWith('MN-')
      ? [`No test names the MUST NEVER ${id} outside a comment.`, 'a test that tries it and sees it refused']
      : [
          `No test that changed on this branch names ${id}${citing?.inComments ? '' : ' outside a comment'}.`,
          'a test of it',
        ];
    return [
      withLocation({ ...item, problem, next: `write ${what}, with ${citing?.advice(id) ?? `${id} in its name`}` }),
    ];
  }
  const test = tests.find((it) => it.result === result);
  const gap = TEST_GAPS[result];
  if (!test || !gap || (isUnproven && (result === 'failed' || result === 'never-run'))) return [];
  return [withLocation({ ...test, problem: `The test for ${id} ${gap[0]}.`, next: gap[1] })];
}

/** A criterion needs no test if its tasks write none, or if its subject is a document that the branch changes. */
async function testExemption(project: Project, spec: string): Promise<(item: SpecItem) => boolean> {
  const isCovered = coveredWithoutTests(project, spec);
  const changed = ((await changedFiles(project.checkout)) ?? []).map(({ path }) => path);
  const documents = changed.filter((path) => project.classOf(path) === 'docs');
  // A README or a CHANGELOG often goes by its name alone.
  const names = documents.flatMap((path) => [path, posix.basename(path), /[A-Z]{5,}(?=\.\w+$|$)/.exec(path)?.[0]]);
  return ({ id, text }) =>
    isCovered(id) || text.split(/[^\w./-]+/).some((word) => names.includes(word.replace(/\.$/, '')));
}

/** Rules are traced only under `trust`. If the tests have no pass for this code, that is `unproven` and a gap. */
export async function traceSpec(project: Project, spec: string, { trust }: { trust: boolean }) {
  const checkout = project.requireCheckout();
  const checks = new Checks(project);
  const status = await checks.status('test');
  const parsed = readSpec(project, spec);
  const { form, citing } = parsed;
  const ids = parsed.criteria.map(({ id }) => id);
  const tests = await (citing ? citedTests(checkout, citing) : changedLinkedTests(checkout, ids));
  const needed = new Set(citing?.needed?.(new Set(tests.map(({ id }) => id))) ?? ids);
  const needsNoTest = await testExemption(project, spec);
  const criteria = parsed.criteria
    .map((item) => traceItem(item, tests, status))
    .map(
      (item): TracedItem => (item.result === 'no-test' && needsNoTest(item) ? { ...item, result: 'not-needed' } : item),
    );
  // Only Spec Kit's tests cite a requirement itself.
  const cited = form === 'Spec Kit' ? parsed.requirements.map((item) => traceItem(item, tests, status)) : [];
  const requirements = parsed.requirements.map((item, at) => ({ ...item, traced: cited[at] }));
  const rules = trust ? readMustNeverRules(project) : [];
  const ruleIds = rules.map(({ id }) => id);
  const ruleTests = await allLinkedTests(checkout, ruleIds);
  const mustNevers = rules.map((rule) => traceItem(rule, ruleTests, status));

  const next = `${run('strut', 'spec', 'lint', spec)} and fix what it reports`;
  const unproven = await checks.problems(['test']);
  const gaps = [
    ...parsed.brokenLinks.map((finding) => withLocation({ ...finding, next })),
    ...[...cited, ...criteria]
      .filter(({ id, result }) => needed.has(id) || result === 'failed')
      .flatMap((item) => gapOf(item, unproven.length > 0, citing)),
    ...mustNevers.flatMap((item) => gapOf(item, unproven.length > 0)),
    ...unproven,
  ];
  const codeHash = await checks.codeHash();
  return { ok: !gaps.length, spec, form, codeHash, requirements, criteria, mustNevers, gaps, unproven: unproven[0] };
}
