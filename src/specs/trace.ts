// Requirement → criterion → test → recorded result.
import { type Problem, run } from '../base/problem.ts';
import { Checks } from '../checks/checks.ts';
import type { Standing } from '../checks/problems.ts';
import type { Project } from '../project/project.ts';
import { readDocument, statementsOf } from './document.ts';
import { placed } from './finding.ts';
import { isRequirement } from './ids.ts';
import { mustNevers } from './must-never.ts';
import { anyTests, changedTests, type NamedTest } from './named-tests.ts';
import { type OwnResult, ownResultOf } from './own-result.ts';
import { readMarkdown } from './source.ts';

/** A criterion or a MUST NEVER, and what shows that it holds. */
export interface Traced {
  id: string;
  text: string;
  file: string;
  line: number;
  tests: (Pick<NamedTest, 'id' | 'file' | 'line'> & OwnResult)[];
  result: OwnResult['result'] | 'no-test';
}

export interface Trace {
  ok: boolean;
  spec: string;
  codeHash: string;
  requirements: { id: string; text: string; line: number; criteria: string[] }[];
  criteria: Traced[];
  /** Empty unless under trust. */
  mustNevers: Traced[];
  gaps: Problem[];
  /** The last gap, if the tests have no recorded pass for this code. */
  unproven?: Problem;
}

/** One test that ran is enough for a criterion, unless another failed. */
function traced(subject: Omit<Traced, 'tests' | 'result'>, all: NamedTest[], standing: Standing): Traced {
  const tests = all
    .filter(({ id }) => id === subject.id)
    .map((test) => ({ id: test.id, file: test.file, line: test.line, ...ownResultOf(test, standing) }));
  const results = tests.map(({ result }) => result);
  const ran = results.find((result) => result !== 'skipped' && result !== 'left-out');
  return { ...subject, tests, result: results.includes('failed') ? 'failed' : (ran ?? results[0] ?? 'no-test') };
}

const TEST_GAPS: Partial<Record<Traced['result'], [problem: string, next: string]>> = {
  skipped: ['is skipped, or still to do', 'make it run, and pass'],
  'left-out': ['is not among those that the test command ran', 'make the command run it, with the id in its name'],
  failed: ['failed', 'make it pass'],
  'never-run': ['was not reached, as the test command stopped first', 'make the command run it'],
};

/** `isUnproven`: another gap already says that the tests have not passed. */
function gapOf(subject: Traced, isUnproven: boolean, problem: string, what: string): Problem[] {
  const { id, tests, result } = subject;
  if (result === 'no-test') return [placed({ ...subject, problem, next: `write ${what}, with ${id} in its name` })];
  const test = tests.find((it) => it.result === result);
  const gap = TEST_GAPS[result];
  if (!test || !gap || (isUnproven && (result === 'failed' || result === 'never-run'))) return [];
  return [placed({ ...test, problem: `The test for ${id} ${gap[0]}.`, next: gap[1] })];
}

export async function traceSpec(project: Project, spec: string, { trust }: { trust: boolean }): Promise<Trace> {
  const checkout = project.requireCheckout();
  const checks = new Checks(project);
  const standing = await checks.standing('test');
  const entries = readDocument(readMarkdown(project, spec)).entries.map((entry) => ({
    links: entry.links,
    subject: { id: entry.id, text: statementsOf(entry).join(' '), file: spec, line: entry.line },
  }));
  const wanted = entries.flatMap(({ subject }) => (isRequirement(subject.id) ? [] : [subject]));
  const ids = wanted.map(({ id }) => id);
  const changed = await changedTests(checkout, ids);
  const criteria = wanted.map((subject) => traced(subject, changed, standing));
  const requirements = entries.flatMap(({ subject, links }) =>
    isRequirement(subject.id) ? [{ ...subject, criteria: links.filter((id) => ids.includes(id)) }] : [],
  );
  const rules = trust ? mustNevers(project) : [];
  const negative = await anyTests(
    checkout,
    rules.map(({ id }) => id),
  );
  const nevers = rules.map((rule) => traced(rule, negative, standing));

  const next = `${run('strut', 'spec', 'lint', spec)} and mend what it reports`;
  const linked = new Set(requirements.flatMap((requirement) => requirement.criteria));
  const unproven = await checks.unmet(['test']);
  const isUnproven = unproven.length > 0;
  const gaps = [
    ...(requirements.length ? [] : [{ problem: `${spec} has no requirement with an id.`, next }]),
    ...requirements
      .filter((requirement) => !requirement.criteria.length)
      .map((it) => placed({ ...it, problem: `${it.id} has no acceptance criterion.`, next })),
    ...criteria
      .filter(({ id }) => !linked.has(id))
      .map((it) => placed({ ...it, problem: `${it.id} is linked to no requirement.`, next })),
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
