// Requirement → criterion → test → recorded result.

import type { Project } from '../../project/project.ts';
import { type Problem, run } from '../../shared/problem.ts';
import { Checks } from '../checks/checks.ts';
import type { CheckStatus } from '../checks/problems.ts';
import { parseSpecDocument, statementsOf } from './document.ts';
import { withLocation } from './finding.ts';
import { isRequirementId } from './ids.ts';
import { type LinkedTestResult, linkedTestResult } from './linked-test-result.ts';
import { allLinkedTests, changedLinkedTests, type LinkedTest } from './linked-tests.ts';
import { readMustNeverRules } from './must-never.ts';
import { readSpecFile } from './spec-files.ts';

/** A criterion or a MUST NEVER, and what shows that it holds. */
export interface TracedItem {
  id: string;
  text: string;
  file: string;
  line: number;
  tests: (Pick<LinkedTest, 'id' | 'file' | 'line'> & LinkedTestResult)[];
  result: LinkedTestResult['result'] | 'no-test';
}

export interface SpecTrace {
  ok: boolean;
  spec: string;
  codeHash: string;
  requirements: { id: string; text: string; line: number; criteria: string[] }[];
  criteria: TracedItem[];
  /** Empty unless under trust. */
  mustNevers: TracedItem[];
  gaps: Problem[];
  /** The last gap, if the tests have no recorded pass for this code. */
  unproven?: Problem;
}

/** One test that ran is enough for a criterion, unless another failed. */
function traced(subject: Omit<TracedItem, 'tests' | 'result'>, all: LinkedTest[], standing: CheckStatus): TracedItem {
  const tests = all
    .filter(({ id }) => id === subject.id)
    .map((test) => ({ id: test.id, file: test.file, line: test.line, ...linkedTestResult(test, standing) }));
  const results = tests.map(({ result }) => result);
  const ran = results.find((result) => result !== 'skipped' && result !== 'left-out');
  return { ...subject, tests, result: results.includes('failed') ? 'failed' : (ran ?? results[0] ?? 'no-test') };
}

const TEST_GAPS: Partial<Record<TracedItem['result'], [problem: string, next: string]>> = {
  skipped: ['is skipped, or still to do', 'make it run, and pass'],
  'left-out': ['is not among those that the test command ran', 'make the command run it, with the id in its name'],
  failed: ['failed', 'make it pass'],
  'never-run': ['was not reached, as the test command stopped first', 'make the command run it'],
};

/** `isUnproven`: another gap already says that the tests have not passed. */
function gapOf(subject: TracedItem, isUnproven: boolean, problem: string, what: string): Problem[] {
  const { id, tests, result } = subject;
  if (result === 'no-test')
    return [withLocation({ ...subject, problem, next: `write ${what}, with ${id} in its name` })];
  const test = tests.find((it) => it.result === result);
  const gap = TEST_GAPS[result];
  if (!test || !gap || (isUnproven && (result === 'failed' || result === 'never-run'))) return [];
  return [withLocation({ ...test, problem: `The test for ${id} ${gap[0]}.`, next: gap[1] })];
}

export async function traceSpec(project: Project, spec: string, { trust }: { trust: boolean }): Promise<SpecTrace> {
  const checkout = project.requireCheckout();
  const checks = new Checks(project);
  const standing = await checks.status('test');
  const entries = parseSpecDocument(readSpecFile(project, spec)).entries.map((entry) => ({
    links: entry.links,
    subject: { id: entry.id, text: statementsOf(entry).join(' '), file: spec, line: entry.line },
  }));
  const wanted = entries.flatMap(({ subject }) => (isRequirementId(subject.id) ? [] : [subject]));
  const ids = wanted.map(({ id }) => id);
  const changed = await changedLinkedTests(checkout, ids);
  const criteria = wanted.map((subject) => traced(subject, changed, standing));
  const requirements = entries.flatMap(({ subject, links }) =>
    isRequirementId(subject.id) ? [{ ...subject, criteria: links.filter((id) => ids.includes(id)) }] : [],
  );
  const rules = trust ? readMustNeverRules(project) : [];
  const negative = await allLinkedTests(
    checkout,
    rules.map(({ id }) => id),
  );
  const nevers = rules.map((rule) => traced(rule, negative, standing));

  const next = `${run('strut', 'spec', 'lint', spec)} and mend what it reports`;
  const linked = new Set(requirements.flatMap((requirement) => requirement.criteria));
  const unproven = await checks.problems(['test']);
  const isUnproven = unproven.length > 0;
  const gaps = [
    ...(requirements.length ? [] : [{ problem: `${spec} has no requirement with an id.`, next }]),
    ...requirements
      .filter((requirement) => !requirement.criteria.length)
      .map((it) => withLocation({ ...it, problem: `${it.id} has no acceptance criterion.`, next })),
    ...criteria
      .filter(({ id }) => !linked.has(id))
      .map((it) => withLocation({ ...it, problem: `${it.id} is linked to no requirement.`, next })),
    ...criteria.flatMap((it) =>
      gapOf(it, isUnproven, `No test that changed on this branch names ${it.id} outside a comment.`, 'a test of it'),
    ),
    ...nevers.flatMap((it) =>
      gapOf(
        it,
        isUnproven,
        `No test names the MUST NEVER ${it.id} outside a comment.`,
        'a test that tries it and sees it refused',
      ),
    ),
    ...unproven,
  ];
  const codeHash = await checks.codeHash();
  return { ok: !gaps.length, spec, codeHash, requirements, criteria, mustNevers: nevers, gaps, unproven: unproven[0] };
}
