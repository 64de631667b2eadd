// Each kind of requirement is one row of `CHECKS`: its key in the YAML, and a function that lists what is unmet.

import type { CheckKind } from '../../project/policy/checks-schema.ts';
import { specFinder } from '../../project/repo/specs/spec-finder.ts';
import { isTaskOfKind } from '../../project/repo/tasks/task-kind.ts';
import { explainMissingTest, hasNewTest } from '../../project/repo/tests/new-test.ts';
import { type Problem, run, write } from '../../shared/problem.ts';
import { sample } from '../../shared/text.ts';
import type { StepRequirements } from '../definition/workflow.ts';
import { findPlannedStep } from '../machine/plan.ts';
import { decisionForStep, goBackInstruction, stepOpenedAt } from '../machine/state.ts';
import type { StepFailure } from '../machine/transitions.ts';
import { topicSlug } from '../workflow-run.ts';
import { approvalPatterns, filesChangedSinceDecision, filesForPattern } from './approved-files.ts';
import type { RequirementContext } from './context.ts';
import { describeClassOrPattern, describePattern, fileMatcher, isNegatedPattern } from './patterns.ts';
import { writtenSince } from './project-inspector.ts';

export type RequirementPhase = RequirementContext['phase'];

export interface UnmetRequirement extends StepFailure {
  /** Only a person can meet it. */
  awaitsPerson?: boolean;
}

type Kinds = Required<StepRequirements>;
type Check<Value> = (value: Value, context: RequirementContext) => UnmetRequirement[] | Promise<UnmetRequirement[]>;

const needs = ({ step, phase }: RequirementContext): string =>
  `Step ${step.id} ${phase === 'gate' ? 'first needs' : 'needs'}`;

function unmetFile(pattern: string, context: RequirementContext): Problem[] {
  const { inspector, phase, state } = context;
  // An empty file counts only if it is fresh. For a gate, an earlier step of this run will usually have written it.
  const [since, period] = phase === 'gate' ? [state.startedAt, 'run'] : [stepOpenedAt(state), 'step'];
  let stale: string | undefined;
  for (const { path, stats } of inspector.files(pattern)) {
    if (stats.size > 0 || writtenSince(stats, since)) return [];
    stale = path;
  }
  if (stale) {
    const problem = `${needs(context)} ${stale}, which is an empty marker from before this ${period}.`;
    return [{ problem, next: `write \`${stale}\` again, once the work that it stands for is done` }];
  }
  if (inspector.stat(pattern)?.isDirectory() && !pattern.endsWith('/')) {
    const problem = `${needs(context)} the file ${pattern}, but that is a folder.`;
    const askPerson = `ask a person to put \`${pattern}/**\` in the workflow and ${run('strut-workflow', 'reset')}`;
    return [{ problem, next: `replace it with a file, or ${askPerson}` }];
  }
  return [{ problem: `${needs(context)} ${pattern}, which is missing.`, next: `write ${describePattern(pattern)}` }];
}

async function unmetSpec(context: RequirementContext): Promise<Problem[]> {
  const { inspector } = context;
  const { document, written } = await inspector.spec();
  if (written) return [];
  const unwritten = {
    problem: `${needs(context)} a spec with text beyond headings and template.`,
    next: write(document, 'the requirements and acceptance criteria'),
  };
  const branchesLater = inspector.run.workflow.steps.some((step) => [step.run].flat().includes('branch'));
  if (branchesLater || !inspector.checkout || !(await inspector.checkout.branch()).isProtected) return [unwritten];
  const name = await specFinder(inspector.checkout).branchNameFor(topicSlug(inspector.run));
  const problem = `${needs(context)} a branch for its spec; a name that describes the change is best.`;
  return [{ problem, next: run('strut', 'branch', name) }, unwritten];
}

async function unmetChange(pattern: string, exceptions: string[], context: RequirementContext): Promise<Problem[]> {
  const { checkout, changedFiles } = context.inspector;
  // Uses the same check as the `test-first` gate, which also counts the tests inside a source file.
  const isMet =
    checkout && pattern === 'test' && exceptions.length === 0
      ? await hasNewTest(checkout)
      : (await changedFiles()).some(fileMatcher([pattern, ...exceptions]));
  if (isMet) return [];
  const what = describeClassOrPattern(pattern);
  const problem = `${needs(context)} ${what} that changed ${checkout ? 'on this branch' : 'during this run'}.`;
  if (pattern !== 'test') return [{ problem, next: `write or update ${what}` }];
  const { task } = findPlannedStep(context.inspector.run.workflow, context.state, context.step.id) ?? {};
  const wanted = isTaskOfKind(task, 'tests') ? 'of what the code already does' : 'that fails without the change';
  const next = write(await context.inspector.suggestTestPath(), `a test ${wanted}`);
  return [{ problem: `${problem} ${await explainMissingTest(checkout)}`, next }];
}

async function unmetFailingRun(context: RequirementContext): Promise<Problem[]> {
  const { inspector, state, step } = context;
  // Once the code is written, a test that is corrected can no longer be seen to fail.
  const wasSeen = state.passed?.includes(findPlannedStep(inspector.run.workflow, state, step.id)?.key ?? '');
  if (wasSeen && (await inspector.changedFiles()).some((file) => file.class === 'source')) return [];
  const unmet = await inspector.checks().missingRedRun(stepOpenedAt(state), state.startedAt);
  return unmet ? [{ ...unmet, problem: `${needs(context)} a failing run of the tests. ${unmet.problem}` }] : [];
}

async function unmetChecks(kinds: CheckKind[], context: RequirementContext): Promise<Problem[]> {
  const unmet = await context.inspector.checks().problems(kinds);
  return unmet.map(({ problem, next }) => ({ problem: `${needs(context)} green checks. ${problem}`, next }));
}

async function unmetApproval(written: string[], context: RequirementContext): Promise<UnmetRequirement[]> {
  const { inspector, state, step } = context;
  const decision = decisionForStep(state, step.id);
  const changed = decision ? filesChangedSinceDecision(decision, inspector) : [];
  if (decision?.approved && changed.length === 0) return [];
  const patterns = await approvalPatterns(inspector, written);
  const absent = patterns.filter((pattern) => filesForPattern(inspector, pattern).length === 0);
  const files = sample(patterns.flatMap((pattern) => filesForPattern(inspector, pattern)));
  const ask = 'ask the person to type `strut approve` or `strut reject --reason …`, and wait';
  if (absent.length > 0) {
    const problem = `${needs(context)} a person's approval of ${sample(absent)}, which is missing.`;
    return [{ problem, next: `write ${absent.map(describePattern).join(' and ')}, then ${ask}` }];
  }
  // If the rejection sent the run back to an earlier step, the fix may be in files other than these.
  const isUnanswered = changed.length === 0 && (state.visits.at(-1)?.endedAt ?? 0) <= (decision?.at ?? 0);
  if (decision && !decision.approved && isUnanswered) {
    return [{ problem: `A person rejected ${files}: ${decision.remark}`, next: `fix that, then ${ask}` }];
  }
  const why = decision?.approved ? ` again, because ${sample(changed)} changed after it was given` : '';
  return [{ problem: `${needs(context)} a person's approval of ${files}${why}.`, next: ask, awaitsPerson: true }];
}

async function unmetReview(context: RequirementContext): Promise<Problem[]> {
  const review = context.state.visits.findLast(({ verdict }) => verdict);
  if (review?.codeHash === (await context.inspector.checks().codeHash())) return [];
  const appliesTruth = [context.step.run].flat().includes('apply-truth');
  if (appliesTruth && review?.hashBeforeTruth === (await context.inspector.codeHashWithoutTruthFiles())) return [];
  const problem = `${needs(context)} a review of the code as it is, and`;
  if (review) return [{ problem: `${problem} it has changed since the last.`, next: goBackInstruction(review.step) }];
  const next = `ask a person to fix the workflow and ${run('strut-workflow', 'reset')}`;
  return [{ problem: `${problem} no earlier step gave one.`, next }];
}

/** A step that its `when` switches off counts as passed. */
function isPassed(id: string, { inspector, state }: RequirementContext): boolean {
  const planned = findPlannedStep(inspector.run.workflow, state, id);
  return !planned?.isEnabled || planned.isDone;
}

const CHECKS: { [Kind in keyof Kinds]: Check<Kinds[Kind]> } = {
  require_step: (ids, context) =>
    [ids]
      .flat()
      .filter((id) => !isPassed(id, context))
      .map((id) => ({ problem: `${needs(context)} step ${id}.`, next: run('strut-workflow', 'complete', id) })),

  require_git: (required, context) =>
    required && !context.inspector.checkout
      ? [{ problem: `${needs(context)} a git repository.`, next: run('git', 'init', '-b', 'main') }]
      : [],

  require_spec: (required, context) => (required ? unmetSpec(context) : []),

  require_files: async (patterns, context) =>
    (await context.inspector.resolvePatterns(patterns)).flatMap((pattern) => unmetFile(pattern, context)),

  async require_changed(written, context) {
    const patterns = await context.inspector.resolvePatterns(written);
    const exceptions = patterns.filter(isNegatedPattern);
    const wanted = patterns.filter((pattern) => !isNegatedPattern(pattern));
    return (await Promise.all(wanted.map((pattern) => unmetChange(pattern, exceptions, context)))).flat();
  },

  require_failing: (required, context) => (required ? unmetFailingRun(context) : []),

  require_checks: unmetChecks,

  async require_proof(required, context) {
    return required ? (await import('./unmet-proof.ts')).unmetProof(context, `${needs(context)} a proof.`) : [];
  },

  require_contract: async (_, context) => (await import('../contracts/unmet-contracts.ts')).unmetContracts(context),

  require_review: (required, context) => (required ? unmetReview(context) : []),

  require_approval: unmetApproval,
};

/** What the step's gate or completion still lacks, in the order of `CHECKS`. */
export async function unmetRequirements(context: RequirementContext): Promise<UnmetRequirement[]> {
  const check = <Kind extends keyof Kinds>(kind: Kind, requirements: Partial<Kinds>) => {
    const value = requirements[kind];
    return value === undefined ? [] : CHECKS[kind](value, context);
  };
  const kinds = Object.keys(CHECKS) as Array<keyof Kinds>;
  return (await Promise.all(kinds.map((kind) => check(kind, context.step[context.phase] ?? {})))).flat();
}
