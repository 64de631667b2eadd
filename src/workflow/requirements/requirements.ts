// Each kind of requirement is one row of a table: its key in the YAML, and how to tell what it lacks.

import type { CheckKind } from '../../project/policy/checks-schema.ts';
import { hasNewTest } from '../../project/repo/new-test.ts';
import { specFinder } from '../../project/repo/specs/spec-finder.ts';
import { type Problem, run, write } from '../../shared/problem.ts';
import { sample } from '../../shared/text.ts';
import type { StepRequirements, WorkflowStep } from '../definition/workflow.ts';
import { findPlannedStep } from '../machine/plan.ts';
import { decisionForStep, goBackInstruction, stepOpenedAt, type WorkflowState } from '../machine/state.ts';
import { topicSlug } from '../workflow-run.ts';
import { approvalPatterns, filesChangedSinceDecision, filesForPattern } from './approved-files.ts';
import { describeClassOrPattern, describePattern, fileMatcher, isNegatedPattern } from './patterns.ts';
import { type ProjectInspector, writtenSince } from './project-inspector.ts';

export type RequirementPhase = 'gate' | 'completion';

export interface UnmetRequirement extends Problem {
  /** Only a person can meet it. */
  awaitsPerson?: boolean;
}

export interface RequirementContext {
  inspector: ProjectInspector;
  step: WorkflowStep;
  phase: RequirementPhase;
  state: WorkflowState;
}

type Kinds = Required<StepRequirements>;
type Judge<Value> = (value: Value, inquiry: RequirementContext) => UnmetRequirement[] | Promise<UnmetRequirement[]>;

const needs = ({ step, phase: part }: RequirementContext): string =>
  `Step ${step.id} ${part === 'gate' ? 'first needs' : 'needs'}`;

function unmetFile(pattern: string, inquiry: RequirementContext): Problem[] {
  const { inspector: observer, phase: part, state } = inquiry;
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
  return [{ problem: `${needs(inquiry)} ${pattern}, which is missing.`, next: `write ${describePattern(pattern)}` }];
}

async function unmetSpec(inquiry: RequirementContext): Promise<Problem[]> {
  const { inspector: observer } = inquiry;
  const { document, written } = await observer.spec();
  if (written) return [];
  const unwritten = {
    problem: `${needs(inquiry)} a spec with text beyond headings and template.`,
    next: write(document, 'the requirements and acceptance criteria'),
  };
  const branchesLater = observer.run.workflow.steps.some((step) => [step.run].flat().includes('branch'));
  if (branchesLater || !observer.checkout || !(await observer.checkout.branch()).isProtected) return [unwritten];
  const name = await specFinder(observer.checkout).branchNameFor(topicSlug(observer.run));
  const problem = `${needs(inquiry)} a branch for its spec; a name that describes the change is best.`;
  return [{ problem, next: run('strut', 'branch', name) }, unwritten];
}

async function unmetChange(pattern: string, exceptions: string[], inquiry: RequirementContext): Promise<Problem[]> {
  const { checkout, changedFiles: changed } = inquiry.inspector;
  // The same measure as `test-first`, which also counts the tests inside a source file.
  const isMet =
    checkout && pattern === 'test' && exceptions.length === 0
      ? await hasNewTest(checkout)
      : (await changed()).some(fileMatcher([pattern, ...exceptions]));
  if (isMet) return [];
  const what = describeClassOrPattern(pattern);
  const problem = `${needs(inquiry)} ${what} that changed ${checkout ? 'on this branch' : 'during this run'}.`;
  if (pattern !== 'test') return [{ problem, next: `write or update ${what}` }];
  const next = write(await inquiry.inspector.suggestTestPath(), 'a test that fails without the change');
  return [{ problem: `${problem} A new case in any test file counts.`, next }];
}

async function unmetRed(inquiry: RequirementContext): Promise<Problem[]> {
  const { inspector: observer, state, step } = inquiry;
  // Once the code is written, a test that is mended can no longer be seen to fail.
  const wasSeen = state.passed?.includes(findPlannedStep(observer.run.workflow, state, step.id)?.key ?? '');
  if (wasSeen && (await observer.changedFiles()).some((file) => file.class === 'source')) return [];
  const unmet = await observer.checks().missingRedRun(stepOpenedAt(state), state.startedAt);
  return unmet ? [{ ...unmet, problem: `${needs(inquiry)} a failing run of the tests. ${unmet.problem}` }] : [];
}

async function unmetChecks(verbs: CheckKind[], inquiry: RequirementContext): Promise<Problem[]> {
  const unmet = await inquiry.inspector.checks().problems(verbs);
  return unmet.map(({ problem, next }) => ({ problem: `${needs(inquiry)} green checks. ${problem}`, next }));
}

async function unmetApproval(written: string[], inquiry: RequirementContext): Promise<UnmetRequirement[]> {
  const { inspector: observer, state, step } = inquiry;
  const decision = decisionForStep(state, step.id);
  const changed = decision ? filesChangedSinceDecision(decision, observer) : [];
  if (decision?.approved && changed.length === 0) return [];
  const patterns = await approvalPatterns(observer, written);
  const absent = patterns.filter((pattern) => filesForPattern(observer, pattern).length === 0);
  const files = sample(patterns.flatMap((pattern) => filesForPattern(observer, pattern)));
  const ask = 'ask the person to type `strut approve` or `strut reject --reason …`, and wait';
  if (absent.length > 0) {
    const problem = `${needs(inquiry)} a person's approval of ${sample(absent)}, which is missing.`;
    return [{ problem, next: `write ${absent.map(describePattern).join(' and ')}, then ${ask}` }];
  }
  // A rejection that sent the run further back may be answered in other files than these.
  const isUnanswered = changed.length === 0 && (state.visits.at(-1)?.endedAt ?? 0) <= (decision?.at ?? 0);
  if (decision && !decision.approved && isUnanswered) {
    return [{ problem: `A person rejected ${files}: ${decision.remark}`, next: `mend that, then ${ask}` }];
  }
  const why = decision?.approved ? ` again, because ${sample(changed)} changed after it was given` : '';
  return [{ problem: `${needs(inquiry)} a person's approval of ${files}${why}.`, next: ask, awaitsPerson: true }];
}

async function unmetReview(inquiry: RequirementContext): Promise<Problem[]> {
  const review = inquiry.state.visits.findLast(({ verdict }) => verdict);
  if (review?.codeHash === (await inquiry.inspector.checks().codeHash())) return [];
  const appliesTruth = [inquiry.step.run].flat().includes('apply-truth');
  if (appliesTruth && review?.hashBeforeTruth === (await inquiry.inspector.codeHashWithoutTruthFiles())) return [];
  const problem = `${needs(inquiry)} a review of the code as it is, and ${review ? 'it has changed since the last' : 'no earlier step gave one'}.`;
  return [
    {
      problem,
      next: review
        ? goBackInstruction(review.step)
        : `ask a person to mend the workflow and ${run('strut-workflow', 'reset')}`,
    },
  ];
}

/** A step whose `when` does not hold is not waited for. */
function isPassed(id: string, { inspector: observer, state }: RequirementContext): boolean {
  const place = findPlannedStep(observer.run.workflow, state, id);
  return !place?.isEnabled || place.isDone;
}

const JUDGES: { [Kind in keyof Kinds]: Judge<Kinds[Kind]> } = {
  require_step: (ids, inquiry) =>
    [ids]
      .flat()
      .filter((id) => !isPassed(id, inquiry))
      .map((id) => ({ problem: `${needs(inquiry)} step ${id}.`, next: run('strut-workflow', 'complete', id) })),

  require_git: (required, inquiry) =>
    required && !inquiry.inspector.checkout
      ? [{ problem: `${needs(inquiry)} a git repository.`, next: run('git', 'init', '-b', 'main') }]
      : [],

  require_spec: (required, inquiry) => (required ? unmetSpec(inquiry) : []),

  require_files: async (patterns, inquiry) =>
    (await inquiry.inspector.resolvePatterns(patterns)).flatMap((pattern) => unmetFile(pattern, inquiry)),

  async require_changed(written, inquiry) {
    const patterns = await inquiry.inspector.resolvePatterns(written);
    const exceptions = patterns.filter(isNegatedPattern);
    const wanted = patterns.filter((pattern) => !isNegatedPattern(pattern));
    return (await Promise.all(wanted.map((pattern) => unmetChange(pattern, exceptions, inquiry)))).flat();
  },

  require_failing: (required, inquiry) => (required ? unmetRed(inquiry) : []),

  require_checks: unmetChecks,

  require_contract: async (_, inquiry) => (await import('../contracts/unmet-contracts.ts')).unmetContracts(inquiry),

  require_review: (required, inquiry) => (required ? unmetReview(inquiry) : []),

  require_approval: unmetApproval,
};

export async function unmetRequirements(inquiry: RequirementContext): Promise<UnmetRequirement[]> {
  const judge = <Kind extends keyof Kinds>(kind: Kind, asked: Partial<Kinds>) => {
    const value = asked[kind];
    return value === undefined ? [] : JUDGES[kind](value, inquiry);
  };
  const kinds = Object.keys(JUDGES) as Array<keyof Kinds>;
  return (await Promise.all(kinds.map((kind) => judge(kind, inquiry.step[inquiry.phase] ?? {})))).flat();
}
