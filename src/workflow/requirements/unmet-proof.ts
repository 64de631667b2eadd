// `require_proof`: why the code has no proof that holds, and which step of the run can do something about it.
import { waiverFor } from '../../project/active-overrides.ts';
import type { Project } from '../../project/project.ts';
import { formatProblem, type Problem } from '../../shared/problem.ts';
import { shellJoin } from '../../shared/text.ts';
import type { WorkflowStep } from '../definition/workflow.ts';
import { findPlannedStep } from '../machine/plan.ts';
import { completeInstruction, goBackInstruction } from '../machine/state.ts';
import type { StepFailure } from '../machine/transitions.ts';
import { type Proof, proofProblems, unaccountedTests } from '../proof/proof.ts';
import { Proofs } from '../proof/proofs.ts';
import type { RequirementContext } from './context.ts';
import { fileRulesForStep, type StepFileRules } from './step-rules.ts';

type Ability = 'writesTests' | 'writesSource';

/** A person's way past a proof that is wrong. The pull request's body lists the waiver. */
export const isProofWaived = async (project: Project): Promise<boolean> =>
  Boolean(await waiverFor(project, 'proof', []));

const WAIVE = 'If the proof is wrong, the person can type `strut waive proof --branch --reason WHY`.';

const wasSentBackFor = ({ problem }: Problem, { state }: RequirementContext): boolean =>
  state.reopenings?.some(({ by, reason }) => by === 'engine' && reason.includes(problem)) ?? false;

/** This step if it has the ability, or else the last completed one that has it. */
async function stepThat(ability: Ability, { inspector, state, step }: RequirementContext) {
  const { workflow } = inspector.run;
  const isReachable = ({ id }: WorkflowStep) => {
    const planned = findPlannedStep(workflow, state, id);
    return id === step.id || (planned?.isEnabled && planned.isDone);
  };
  const steps = workflow.steps.slice(0, workflow.steps.indexOf(step) + 1).filter(isReachable);
  const rules: StepFileRules[] = await Promise.all(steps.map((it) => fileRulesForStep(it, inspector)));
  return rules.findLast((it) => it[ability])?.step;
}

/** The step's `on_fail`, unless that leads to a step which could not fix the fault. */
async function ownRoute(ability: Ability, { inspector, step: { on_fail } }: RequirementContext) {
  const target = inspector.run.workflow.steps.find(({ id }) => on_fail !== 'halt' && id === on_fail?.goto);
  return !target || (await fileRulesForStep(target, inspector))[ability] ? on_fail : undefined;
}

/** Adds the way to the step that may make the fix. The engine takes it, unless the main agent does this step itself. */
async function withWayBack(fault: Problem, ability: Ability, context: RequirementContext): Promise<StepFailure> {
  const { step, phase } = context;
  const target = await stepThat(ability, context);
  const ownedRoute = phase === 'completion' ? await ownRoute(ability, context) : undefined;
  const isDriven = phase === 'completion' && (step.agent ?? step.run);
  // Broken code is refused like any failed check. Weak tests count as a round, so that a person hears of them in time.
  const needsRound = target && isDriven && (target !== step || ability === 'writesTests');
  const route = ownedRoute ?? (needsRound ? { goto: target.id } : undefined);
  const problem = wasSentBackFor(fault, context) ? `${fault.problem} ${WAIVE}` : fault.problem;
  const sendBack = route && { route, reason: formatProblem({ ...fault, problem }) };
  if (target === step) return { ...fault, sendBack };
  if (sendBack) return { ...fault, sendBack, next: `${completeInstruction(step)}, which sends the run back for a fix` };
  const allow = 'ask the person to type `strut waive workflow-gate --for 30m --reason WHY`, as no step may fix this';
  return { ...fault, next: `${target ? goBackInstruction(target.id) : allow}, then ${fault.next}` };
}

/** The run was sent back for these very tests and they are still lost, so that may be what the change intends. */
function askPerson(fault: Problem, proof: Proof, { inspector, step }: RequirementContext): StepFailure {
  const accept = shellJoin('strut', 'accept', ...unaccountedTests(proof).map(({ test }) => test));
  const question = `If that is intended, type \`${accept}\` in ${inspector.project.root} before you approve. If not, reject.`;
  const sendBack = { route: 'halt', reason: `${fault.problem} ${question}` } as const;
  return { ...fault, sendBack, next: `${completeInstruction(step)}, which halts the run for the person` };
}

/** `lead` is the sentence that each problem starts with. */
export async function unmetProof(context: RequirementContext, lead: string): Promise<StepFailure[]> {
  const { inspector, phase } = context;
  if (await isProofWaived(inspector.project)) return [];
  const withLead = <Fault extends Problem>(fault: Fault) => ({ ...fault, problem: `${lead} ${fault.problem}` });
  const proofs = new Proofs(inspector.project, inspector.checks());
  const proof = await proofs.latest();
  if (!proof) return (await proofs.problems()).map(withLead);

  const broken = proof.rows.find(({ run }) => run === 'branch')?.problem;
  if (broken) return [withLead(await withWayBack(broken, 'writesSource', context))];
  const faults = proofProblems(proof);
  const lost = proof.rows.some(({ problem }) => problem) ? undefined : faults[0];
  if (lost && phase === 'completion' && wasSentBackFor(lost, context))
    return [withLead(askPerson(lost, proof, context))];
  return Promise.all(faults.map(async (fault) => withLead(await withWayBack(fault, 'writesTests', context))));
}
