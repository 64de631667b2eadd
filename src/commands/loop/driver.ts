// The driver asks the engine what is next, and does it. It knows no order of stages and keeps no budget.
import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentRunner } from '../../hook/claude-code/headless.ts';
import type { Project } from '../../project/project.ts';
import { Refused } from '../../shared/errors.ts';
import { formatProblem } from '../../shared/problem.ts';
import { formatDuration, plural, terminalSafe } from '../../shared/text.ts';
import { type ActiveRun, loadActiveRun } from '../../workflow/active-run.ts';
import { completeStep, type StepServices } from '../../workflow/complete-step.ts';
import type { ReviewOutput } from '../../workflow/contracts/output-types.ts';
import { readStepOutput } from '../../workflow/contracts/unmet-contracts.ts';
import { countIterations, remainingBudget } from '../../workflow/machine/limits.ts';
import { stepOpenedAt } from '../../workflow/machine/state.ts';
import { type AgentAssignment, nextInstruction, type StepInstruction } from '../../workflow/next.ts';
import { stepOutputs } from '../../workflow/outputs.ts';
import { chargeCost } from '../../workflow/run-operations.ts';
import type { LoopJournal, LoopResult } from './journal.ts';
import { buildAgentPrompt } from './prompt.ts';

/** How often an agent is sent at one step before a person has to look. */
const ATTEMPTS = 3;
const MAX_REASON = 300;

export interface LoopDriverOptions {
  journal: LoopJournal;
  runAgent: AgentRunner;
  retrySeconds: number[];
  tools: StepServices;
  signal: AbortSignal;
  progress(line: string): void;
}

const openingOf = ({ currentStep: current, task, stored }: ActiveRun) =>
  [current.id, task?.id, stepOpenedAt(stored.state)].join(' ');

/** A limit alone does not say what the run was stuck on. */
function haltOf({ reopened }: StepInstruction, { stored }: ActiveRun): string {
  const { halt = '' } = stored.state;
  return !reopened || halt.includes(reopened.reason) ? halt : `${halt}\nIt was last sent back for: ${reopened.reason}`;
}

export class LoopDriver {
  readonly #startedAt = Date.now();
  readonly #refusals = new Map<string, number>();
  #failures = 0;

  constructor(
    private project: Project,
    private readonly driving: LoopDriverOptions,
  ) {}

  async run(): Promise<LoopResult> {
    const { signal } = this.driving;
    while (!signal.aborted) {
      this.project = await this.project.workspace.reopen(this.project);
      const [next, running] = [await nextInstruction(this.project), await loadActiveRun(this.project)];
      if (next.state === 'finished') return { state: 'finished', why: next.results.at(-1) ?? 'Every stage is done.' };
      if (next.state === 'none' || !running) return { state: 'stopped', why: 'Its workflow run was reset.' };
      if (next.state === 'halted') return { state: 'halted', why: haltOf(next, running) };
      if (next.state === 'person')
        return { state: 'waiting', why: next.missing.map(({ problem }) => problem).join(' ') };
      const [due] = next.agents.filter(({ name }) => !this.#hasDelivered(name, openingOf(running)));
      const ending = await (due ? this.#dispatch(due, next, running) : this.#complete(next, running));
      if (ending) return ending;
    }
    return { state: 'stopped', why: typeof signal.reason === 'string' ? signal.reason : 'It was interrupted.' };
  }

  #hasDelivered(name: string, opening: string): boolean {
    const last = this.driving.journal
      .events('agent', 'refused')
      .findLast(
        (event) =>
          event.opening === opening && (event.type === 'agent' ? event.agent === name : event.redo.includes(name)),
      );
    return last?.type === 'agent' && !last.failure;
  }

  #show({ step, task }: StepInstruction, { stored }: ActiveRun, doer: string): void {
    const { journal, progress } = this.driving;
    const stage = `${step}${task ? ` ${task.id}` : ''}`.padEnd(14);
    const iteration = `iteration ${countIterations(stored.state)}/${stored.workflow.limits?.iterations}`;
    progress(
      `${formatDuration(Date.now() - this.#startedAt).padStart(6)}  $${journal.costUsd.toFixed(2)}  ${iteration}  ${stage}  ${doer}`,
    );
  }

  async #dispatch(
    assignment: AgentAssignment,
    next: StepInstruction,
    running: ActiveRun,
  ): Promise<LoopResult | undefined> {
    const { journal, runAgent: perform, signal, progress } = this.driving;
    const { name: agent, model } = assignment;
    const opening = openingOf(running);
    const left = remainingBudget(running.stored.workflow, running.stored.state, Date.now());
    const refusal = journal.events('refused').findLast((event) => event.opening === opening)?.why;
    this.#show(next, running, model ? `${agent} (${model})` : agent);

    const began = Date.now();
    const timeUp = AbortSignal.timeout(Math.ceil(Math.min(Math.max(left.ms, 1), 2 ** 31 - 1)));
    const prompt = buildAgentPrompt(assignment, next, refusal);
    const done = await perform({
      agent,
      model,
      prompt,
      cwd: this.project.root,
      budgetUsd: left.usd,
      signal: AbortSignal.any([signal, timeUp]),
    });
    await journal.add({ type: 'agent', stage: next.step, opening, agent, ...done, ms: Date.now() - began });
    const isHalted = await chargeCost(await this.project.workspace.reopen(this.project), done.usd);

    this.#failures = done.failure ? this.#failures + 1 : 0;
    if (!done.failure || isHalted || signal.aborted) return undefined;
    const pause = this.driving.retrySeconds[this.#failures - 1];
    if (pause === undefined)
      return {
        state: 'stopped',
        why: `The client failed ${plural(this.#failures, 'time')} at ${next.step}: ${done.failure}`,
      };
    progress(`The client failed (${done.failure}). Trying again in ${pause} s.`);
    return sleep(pause * 1000, undefined, { signal }).catch(() => undefined);
  }

  async #complete(next: StepInstruction, running: ActiveRun): Promise<LoopResult | undefined> {
    const { journal, tools } = this.driving;
    const stage = next.step;
    if (!next.agents.length) this.#show(next, running, next.name);
    try {
      const { outcome, result } = await completeStep(this.project, tools, stage);
      await this.#noteFindings(running);
      const after = await loadActiveRun(await this.project.workspace.reopen(this.project));
      const why = outcome === 'completed' ? undefined : after?.stored.state.reopenings?.at(-1)?.reason;
      await journal.add({ type: 'stage', stage, task: next.task?.id, outcome, result, why });
      if (outcome === 'sent back' && why)
        this.driving.progress(`        Sent back: ${terminalSafe(why).slice(0, MAX_REASON)}`);
      return undefined;
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      // Checks that were cut short are no fault of the agent's.
      if (this.driving.signal.aborted) return undefined;
      return this.#answerRefusal(next, running, error.message);
    }
  }

  /** Where only some reviewers' files are at fault, the others are not paid again. */
  async #answerRefusal(
    { step, agents, missing }: StepInstruction,
    running: ActiveRun,
    why: string,
  ): Promise<LoopResult | undefined> {
    const opening = openingOf(running);
    const named = agents.filter(({ output }) => output && missing.map(formatProblem).join().includes(output));
    const redo = (named.length ? named : agents).map(({ name }) => name);
    await this.driving.journal.add({ type: 'refused', stage: step, opening, why, redo });
    const count = (this.#refusals.get(opening) ?? 0) + 1;
    this.#refusals.set(opening, count);
    if (!agents.length) return { state: 'stopped', why };
    return count < ATTEMPTS
      ? undefined
      : { state: 'stopped', why: `${redo.join(' and ')} could not meet the step in ${ATTEMPTS} tries. ${why}` };
  }

  async #noteFindings({ currentStep: current, stored }: ActiveRun): Promise<void> {
    for (const output of stepOutputs(current, stored.state).filter(({ contract }) => contract === 'review')) {
      const { verdict, findings = [] } = readStepOutput(this.project, output) as Partial<ReviewOutput>;
      if (verdict)
        await this.driving.journal.add({
          type: 'findings',
          stage: current.id,
          agent: output.agent?.name,
          verdict,
          findings,
        });
    }
  }
}
