// The driver asks the workflow engine what is next, and does it. The order of steps and the budgets are the engine's.
// `strut loop` and `/run-strut` differ only in the options that they give it.

import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentRunner } from '../../hook/claude-code/headless.ts';
import type { Project } from '../../project/project.ts';
import { Refused } from '../../shared/errors.ts';
import { formatProblem } from '../../shared/problem.ts';
import { processStartTime } from '../../shared/process-start.ts';
import { plural, terminalSafe } from '../../shared/text.ts';
import { type ActiveRun, loadActiveRun } from '../../workflow/active-run.ts';
import { completeStep, type StepServices } from '../../workflow/complete-step.ts';
import type { ReviewOutput } from '../../workflow/contracts/output-types.ts';
import { readStepOutput } from '../../workflow/contracts/read-outputs.ts';
import { remainingBudget } from '../../workflow/machine/limits.ts';
import { stepOpenedAt } from '../../workflow/machine/state.ts';
import { type AgentAssignment, endedInstruction, type StepInstruction, stepInstruction } from '../../workflow/next.ts';
import { stepOutputs } from '../../workflow/outputs.ts';
import { chargeCost, haltForAgent, withActiveRun } from '../../workflow/run-operations.ts';
import { isBeingDriven, updateStoredRun } from '../../workflow/workflow-run.ts';
import type { DriverResult, Journal } from './journal.ts';
import { buildAgentPrompt, findCallForHelp } from './prompt.ts';

/** How often an agent may try one step before the driver stops for a person. */
const MAX_ATTEMPTS = 3;
const MAX_REASON = 300;
export const DRIVEN_ELSEWHERE = 'Another session is driving the run here. Next: stop it there, or wait';

type MaybeResult = DriverResult | undefined;

export interface DriverOptions {
  journal: Journal;
  runAgent: AgentRunner;
  retrySeconds: number[];
  tools: StepServices;
  signal: AbortSignal;
  progress(line: string): void;
  /** Told who is about to work: an agent, or the engine on the named step. */
  onWork(activeRun: ActiveRun, actor: string): void | Promise<void>;
  /** Resolves to a reason to stop, if the step's actions may not run. */
  refuseActions?(activeRun: ActiveRun): Promise<string | undefined>;
}

/** Identifies one opening of a step. A step that is reopened gets a new id, so its agents run again. */
const openingId = ({ currentStep, task, stored }: ActiveRun) =>
  [currentStep.id, task?.id, stepOpenedAt(stored.state)].join(' ');

/** The message of a limit does not say what the run was stuck on, so the last reason for going back is added. */
export function haltReason({ reopened }: StepInstruction, { stored }: ActiveRun): string {
  const { halt = '' } = stored.state;
  return !reopened || halt.includes(reopened.reason) ? halt : `${halt}\nIt was last sent back for: ${reopened.reason}`;
}

function endedResult(project: Project): DriverResult {
  const ended = endedInstruction(project);
  if (ended.state !== 'finished') return { state: 'stopped', why: 'Its workflow run was reset.' };
  const pullRequest = ended.results.findLast((result) => /^https?:\/\//.test(result));
  return { state: 'finished', why: pullRequest ?? 'Every stage is done.' };
}

export class Driver {
  readonly #refusals = new Map<string, number>();
  #failures = 0;

  constructor(
    private project: Project,
    private readonly options: DriverOptions,
  ) {}

  /** Drives the run until it finishes or has to stop. Throws `Refused` if another process is driving it. */
  async run(): Promise<DriverResult> {
    await this.#reopen();
    const { store, root } = this.project;
    if (!(await loadActiveRun(this.project))) return endedResult(this.project);
    await withActiveRun(this.project, ({ stored }) => {
      if (isBeingDriven(stored)) throw new Refused(DRIVEN_ELSEWHERE);
      return store.runs.write(root, {
        ...stored,
        driver: { pid: process.pid, started: processStartTime(process.pid) },
      });
    });
    try {
      return await this.#drive();
    } finally {
      await updateStoredRun(this.project, () => ({ driver: undefined }));
    }
  }

  async #drive(): Promise<DriverResult> {
    const { signal } = this.options;
    while (!signal.aborted) {
      const activeRun = await loadActiveRun(this.project);
      if (!activeRun) return endedResult(this.project);
      const next = await stepInstruction(activeRun);
      if (next.state === 'halted') return { state: 'halted', why: haltReason(next, activeRun) };
      if (next.state === 'person' || next.state === 'paused')
        return { state: 'waiting', why: next.missing.map(({ problem }) => problem).join(' ') };
      const [due] = next.agents.filter(({ name }) => !this.#hasDelivered(name, openingId(activeRun)));
      const result = await (due ? this.#runAgent(due, next, activeRun) : this.#complete(next, activeRun));
      if (result) return result;
      if (!due) await this.#reopen();
    }
    return { state: 'stopped', why: typeof signal.reason === 'string' ? signal.reason : 'It was interrupted.' };
  }

  /** A project remembers what git told it, so it is reopened whenever files may have changed, and only then. */
  async #reopen(): Promise<void> {
    this.project = await this.project.workspace.reopen(this.project);
  }

  /** Whether the agent has finished its work for this opening of the step, and was not told to redo it since. */
  #hasDelivered(name: string, opening: string): boolean {
    const events = this.options.journal.events('agent', 'refused').filter((event) => event.opening === opening);
    const last = events.findLast((event) =>
      event.type === 'agent' ? event.agent === name : event.redo.includes(name),
    );
    return last?.type === 'agent' && !last.failure;
  }

  /** Resolves to a result only if the driver must stop, as do the methods below. */
  async #runAgent(assignment: AgentAssignment, next: StepInstruction, activeRun: ActiveRun): Promise<MaybeResult> {
    const { journal, runAgent, signal, progress } = this.options;
    const { name: agent, model } = assignment;
    const opening = openingId(activeRun);
    const budget = remainingBudget(activeRun.stored.workflow, activeRun.stored.state, Date.now());
    const refusal = journal.events('refused').findLast((event) => event.opening === opening)?.why;
    await this.options.onWork(activeRun, model ? `${agent} (${model})` : agent);

    const startedAt = Date.now();
    const timeUp = AbortSignal.timeout(Math.ceil(Math.min(Math.max(budget.ms, 1), 2 ** 31 - 1)));
    const prompt = buildAgentPrompt(assignment, next, refusal);
    const job = {
      agent,
      model,
      prompt,
      title: [next.task?.id, next.name].filter(Boolean).join(' '),
      cwd: this.project.root,
      budgetUsd: budget.usd,
    };
    const { reply = '', ...done } = await runAgent({ ...job, signal: AbortSignal.any([signal, timeUp]) });
    await journal.add({ type: 'agent', stage: next.step, opening, agent, ...done, ms: Date.now() - startedAt });
    await this.#reopen();
    const isHalted = await chargeCost(this.project, done.usd);

    const callForHelp = !done.failure && findCallForHelp(reply);
    if (callForHelp) await haltForAgent(this.project, callForHelp);

    this.#failures = done.failure ? this.#failures + 1 : 0;
    if (!done.failure || isHalted || signal.aborted) return undefined;
    const pause = this.options.retrySeconds[this.#failures - 1];
    const why = `The client failed ${plural(this.#failures, 'time')} at ${next.step}: ${done.failure}`;
    if (pause === undefined) return { state: 'stopped', why };
    progress(`The client failed (${done.failure}). Trying again in ${pause} s.`);
    await sleep(pause * 1000, undefined, { signal }).catch(() => {});
    await this.#reopen();
    return undefined;
  }

  async #complete(next: StepInstruction, activeRun: ActiveRun): Promise<MaybeResult> {
    const { journal, tools, signal, progress } = this.options;
    const forbidden = await this.options.refuseActions?.(activeRun);
    if (forbidden) return { state: 'stopped', why: forbidden };
    if (!next.agents.length) await this.options.onWork(activeRun, next.name);
    try {
      const { step: stage, ...completion } = await completeStep(this.project, tools, next.step, activeRun);
      await this.#recordFindings(activeRun);
      await journal.add({ type: 'stage', stage, task: next.task?.id, ...completion });
      const { outcome, why } = completion;
      if (outcome === 'sent back' && why) progress(`Sent back: ${terminalSafe(why).slice(0, MAX_REASON)}`);
      return undefined;
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      // An interrupted check is not the agent's fault, so it does not count as an attempt.
      return signal.aborted ? undefined : this.#handleRefusal(next, activeRun, error.message);
    }
  }

  /** Has the step's agents try again. If only some of their output files are at fault, only those agents rerun. */
  async #handleRefusal(next: StepInstruction, activeRun: ActiveRun, why: string): Promise<MaybeResult> {
    const { step, agents, missing } = next;
    const opening = openingId(activeRun);
    const named = agents.filter(({ output }) => output && missing.map(formatProblem).join().includes(output));
    const redo = (named.length ? named : agents).map(({ name }) => name);
    await this.options.journal.add({ type: 'refused', stage: step, opening, why, redo });
    const count = (this.#refusals.get(opening) ?? 0) + 1;
    this.#refusals.set(opening, count);
    if (!agents.length) return { state: 'stopped', why };
    if (count < MAX_ATTEMPTS) return undefined;
    return { state: 'stopped', why: `${redo.join(' and ')} could not meet the step in ${MAX_ATTEMPTS} tries. ${why}` };
  }

  async #recordFindings({ currentStep, stored }: ActiveRun): Promise<void> {
    for (const output of stepOutputs(currentStep, stored.state).filter(({ contract }) => contract === 'review')) {
      const { verdict, findings = [] } = readStepOutput(this.project, output) as Partial<ReviewOutput>;
      const about = { stage: currentStep.id, agent: output.agent?.name };
      if (verdict) await this.options.journal.add({ type: 'findings', ...about, verdict, findings });
    }
  }
}
