// Each kind of requirement is one row of a table: its key in the YAML, and how to tell what it lacks.
import { type Problem, run, write } from '../../base/problem.ts';
import { sample } from '../../base/text.ts';
import type { Verb } from '../../policy/checks.ts';
import type { Requirements, Step } from '../definition/workflow.ts';
import { decisionOn, goingBack, type RunState, stepOpenedAt } from '../machine/machine.ts';
import { placeOf } from '../machine/plan.ts';
import { topicOf } from '../run.ts';
import { approvalPatterns, changedAfter, filesNamed } from './approved-files.ts';
import { type Observer, writtenSince } from './observer.ts';
import { exampleOf, exampleOfClassOrPath, fileMatcher, isException } from './patterns.ts';

export type Part = 'gate' | 'completion';

export interface Unmet extends Problem {
  /** Only a person can meet it. */
  awaitsPerson?: boolean;
}

export interface Inquiry {
  observer: Observer;
  step: Step;
  part: Part;
  state: RunState;
}

type Kinds = Required<Requirements>;
type Judge<Value> = (value: Value, inquiry: Inquiry) => Unmet[] | Promise<Unmet[]>;

const needs = ({ step, part }: Inquiry): string => `Step ${step.id} ${part === 'gate' ? 'first needs' : 'needs'}`;

function unmetFile(pattern: string, inquiry: Inquiry): Problem[] {
  const { observer, part, state } = inquiry;
  // A gate's marker is typically an earlier step's work.
  const [since, period] = part === 'gate' ? [state.startedAt, 'run'] : [stepOpenedAt(state), 'step'];
  let stale: string | undefined;
  for (const { path, stats } of observer.files(pattern)) {
    if (stats.size > 0 || writtenSince(stats, since)) return [];
    stale = path;
  }
  if (stale) {
    const problem = `${needs(inquiry)} ${stale}, which is an empty marker from before this ${period}.`;
    return [{ problem, next: `write \`${stale}\` again, once the work that it stands for is done` }];
  }
  if (observer.stat(pattern)?.isDirectory() && !pattern.endsWith('/')) {
    const problem = `${needs(inquiry)} the file ${pattern}, but that is a folder.`;
    const mend = `ask a person to put \`${pattern}/**\` in the workflow and ${run('strut-workflow', 'reset')}`;
    return [{ problem, next: `replace it with a file, or ${mend}` }];
  }
  return [{ problem: `${needs(inquiry)} ${pattern}, which is missing.`, next: `write ${exampleOf(pattern)}` }];
}

async function unmetSpec(inquiry: Inquiry): Promise<Problem[]> {
  const { observer } = inquiry;
  const { document, written } = await observer.spec();
  if (written) return [];
  const unwritten = {
    problem: `${needs(inquiry)} a spec with text beyond headings and template.`,
    next: write(document, 'the requirements and acceptance criteria'),
  };
  const branchesLater = observer.run.workflow.steps.some((step) => [step.run].flat().includes('branch'));
  if (branchesLater || !observer.checkout || !(await observer.checkout.branch()).isProtected) return [unwritten];
  const name = await observer.checkout.specs.branchNameFor(topicOf(observer.run));
  const problem = `${needs(inquiry)} a branch for its spec; a name that describes the change is best.`;
  return [{ problem, next: run('strut', 'branch', name) }, unwritten];
}

async function unmetChange(pattern: string, exceptions: string[], inquiry: Inquiry): Promise<Problem[]> {
  const { checkout, changed } = inquiry.observer;
  // The same measure as `test-first`, which also counts the tests inside a source file.
  const isMet =
    checkout && pattern === 'test' && exceptions.length === 0
      ? await checkout.hasNewTest()
      : (await changed()).some(fileMatcher([pattern, ...exceptions]));
  if (isMet) return [];
  const what = exampleOfClassOrPath(pattern);
  const problem = `${needs(inquiry)} ${what} that changed ${checkout ? 'on this branch' : 'during this run'}.`;
  if (pattern !== 'test') return [{ problem, next: `write or update ${what}` }];
  const next = write(await inquiry.observer.testPath(), 'a test that fails without the change');
  return [{ problem: `${problem} A new case in any test file counts.`, next }];
}

async function unmetRed(inquiry: Inquiry): Promise<Problem[]> {
  const { observer, state, step } = inquiry;
  // Once the code is written, a test that is mended can no longer be seen to fail.
  const wasSeen = state.passed?.includes(placeOf(observer.run.workflow, state, step.id)?.key ?? '');
  if (wasSeen && (await observer.changed()).some((file) => file.class === 'source')) return [];
  const unmet = await observer.checks().seenRed(stepOpenedAt(state), state.startedAt);
  return unmet ? [{ ...unmet, problem: `${needs(inquiry)} a failing run of the tests. ${unmet.problem}` }] : [];
}

async function unmetChecks(verbs: Verb[], inquiry: Inquiry): Promise<Problem[]> {
  const unmet = await inquiry.observer.checks().unmet(verbs);
  return unmet.map(({ problem, next }) => ({ problem: `${needs(inquiry)} green checks. ${problem}`, next }));
}

async function unmetApproval(written: string[], inquiry: Inquiry): Promise<Unmet[]> {
  const { observer, state, step } = inquiry;
  const decision = decisionOn(state, step.id);
  const changed = decision ? changedAfter(decision, observer) : [];
  if (decision?.approved && changed.length === 0) return [];
  const patterns = await approvalPatterns(observer, written);
  const absent = patterns.filter((pattern) => filesNamed(observer, pattern).length === 0);
  const files = sample(patterns.flatMap((pattern) => filesNamed(observer, pattern)));
  const ask = 'ask the person to type `strut approve` or `strut reject --reason …`, and wait';
  if (absent.length > 0) {
    const problem = `${needs(inquiry)} a person's approval of ${sample(absent)}, which is missing.`;
    return [{ problem, next: `write ${absent.map(exampleOf).join(' and ')}, then ${ask}` }];
  }
  // A rejection that sent the run further back may be answered in other files than these.
  const isUnanswered = changed.length === 0 && (state.visits.at(-1)?.endedAt ?? 0) <= (decision?.at ?? 0);
  if (decision && !decision.approved && isUnanswered) {
    return [{ problem: `A person rejected ${files}: ${decision.remark}`, next: `mend that, then ${ask}` }];
  }
  const why = decision?.approved ? ` again, because ${sample(changed)} changed after it was given` : '';
  return [{ problem: `${needs(inquiry)} a person's approval of ${files}${why}.`, next: ask, awaitsPerson: true }];
}

async function unmetReview(inquiry: Inquiry): Promise<Problem[]> {
  const review = inquiry.state.visits.findLast(({ verdict }) => verdict);
  if (review?.codeHash === (await inquiry.observer.checks().codeHash())) return [];
  const appliesTruth = [inquiry.step.run].flat().includes('apply-truth');
  if (appliesTruth && review?.hashBeforeTruth === (await inquiry.observer.hashBeforeTruth())) return [];
  const problem = `${needs(inquiry)} a review of the code as it is, and ${review ? 'it has changed since the last' : 'no earlier step gave one'}.`;
  return [
    {
      problem,
      next: review ? goingBack(review.step) : `ask a person to mend the workflow and ${run('strut-workflow', 'reset')}`,
    },
  ];
}

/** A step whose `when` does not hold is not waited for. */
function isPassed(id: string, { observer, state }: Inquiry): boolean {
  const place = placeOf(observer.run.workflow, state, id);
  return !place?.isOn || place.isDone;
}

const JUDGES: { [Kind in keyof Kinds]: Judge<Kinds[Kind]> } = {
  require_step: (ids, inquiry) =>
    [ids]
      .flat()
      .filter((id) => !isPassed(id, inquiry))
      .map((id) => ({ problem: `${needs(inquiry)} step ${id}.`, next: run('strut-workflow', 'complete', id) })),

  require_git: (required, inquiry) =>
    required && !inquiry.observer.checkout
      ? [{ problem: `${needs(inquiry)} a git repository.`, next: run('git', 'init', '-b', 'main') }]
      : [],

  require_spec: (required, inquiry) => (required ? unmetSpec(inquiry) : []),

  require_files: async (patterns, inquiry) =>
    (await inquiry.observer.resolve(patterns)).flatMap((pattern) => unmetFile(pattern, inquiry)),

  async require_changed(written, inquiry) {
    const patterns = await inquiry.observer.resolve(written);
    const exceptions = patterns.filter(isException);
    const wanted = patterns.filter((pattern) => !isException(pattern));
    return (await Promise.all(wanted.map((pattern) => unmetChange(pattern, exceptions, inquiry)))).flat();
  },

  require_failing: (required, inquiry) => (required ? unmetRed(inquiry) : []),

  require_checks: unmetChecks,

  require_contract: async (_, inquiry) => (await import('../contracts/contracts.ts')).unmetContracts(inquiry),

  require_review: (required, inquiry) => (required ? unmetReview(inquiry) : []),

  require_approval: unmetApproval,
};

export async function unmetRequirements(inquiry: Inquiry): Promise<Unmet[]> {
  const judge = <Kind extends keyof Kinds>(kind: Kind, asked: Partial<Kinds>) => {
    const value = asked[kind];
    return value === undefined ? [] : JUDGES[kind](value, inquiry);
  };
  const kinds = Object.keys(JUDGES) as Array<keyof Kinds>;
  return (await Promise.all(kinds.map((kind) => judge(kind, inquiry.step[inquiry.part] ?? {})))).flat();
}
