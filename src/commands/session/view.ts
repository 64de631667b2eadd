// The run as the row above the prompt and the pane show it.

import { join } from 'node:path';
import type { Project } from '../../project/project.ts';
import { terminalSafe } from '../../shared/text.ts';
import { plainTitle } from '../../workflow/actions/commit-message.ts';
import { type ActiveRun, loadActiveRun } from '../../workflow/active-run.ts';
import { decisionSubjectId } from '../../workflow/approvals.ts';
import { projectStateDir } from '../../workflow/contracts/output-store.ts';
import type { Workflow } from '../../workflow/definition/workflow.ts';
import { planSteps } from '../../workflow/machine/plan.ts';
import { DRAFTED } from '../../workflow/machine/short-path.ts';
import { stepInstruction } from '../../workflow/next.ts';
import { agentsOf, hasModifiers } from '../../workflow/outputs.ts';
import { approvalPatterns, filesForPattern } from '../../workflow/requirements/approved-files.ts';
import { isBeingDriven } from '../../workflow/workflow-run.ts';
import { haltReason } from '../driver/driver.ts';
import { Journal } from '../driver/journal.ts';
import type { DecisionView, RunView, SessionView, StepView } from './protocol.ts';

/** The workflow that `/run-strut` starts. */
export const PIPELINE = 'strut';

/** It lies with the run's outputs, which no agent can write and the next run clears. */
export const sessionJournal = (project: Project): Journal =>
  new Journal(join(projectStateDir(project, 'outputs'), 'journal.jsonl'));

/** Whether a session can drive the workflow without its main model. The loop has its own worktree and settings. */
export const isDrivable = ({ name, steps }: Workflow): boolean =>
  name !== 'loop' &&
  steps.some(({ agent }) => agent) &&
  steps.every(({ agent, run, completion }) => agent || run || completion?.require_approval);

function stepViews({ stored, currentStep, task }: ActiveRun): StepView[] {
  const plan = planSteps(stored.workflow, stored.state).filter(({ isEnabled }) => isEnabled);
  const shownTask = task ?? plan.findLast((it) => it.task)?.task;
  return plan
    .filter((it) => !it.task || it.task.id === shownTask?.id)
    .map(({ step, isDone }) => ({
      id: terminalSafe(step.id),
      state: isDone ? 'done' : step.id === currentStep.id ? 'current' : 'pending',
    }));
}

async function decisionView(project: Project, activeRun: ActiveRun): Promise<DecisionView | undefined> {
  const { stored, currentStep, step } = activeRun;
  const { workflow, state } = stored;
  if (!state.halt && !state.pausedAfter && !currentStep.completion?.require_approval) return undefined;
  const next = await stepInstruction(activeRun);
  if (!['halted', 'paused', 'person'].includes(next.state)) return undefined;
  const { blocksForFiles, fitForPane } = await import('./pane.ts');
  const plan = planSteps(workflow, state);
  const targets = [
    ...new Set(
      plan.flatMap((it) => (it.isEnabled && it.isDone && it.step.agent && !it.step.on_verdict ? it.step.id : [])),
    ),
  ];
  const common = { seen: await decisionSubjectId(activeRun), targets, canGoFull: false };
  if (state.halt) {
    const question = /^QUESTION:\s*(.*)/s.exec(state.halt)?.[1];
    const blocks = await fitForPane([{ kind: 'text', text: question ?? haltReason(next, activeRun) }]);
    return {
      ...common,
      blocks,
      ...(question
        ? { kind: 'question', title: `A question at step ${step.id}` }
        : { kind: 'halt', title: `Halted at step ${step.id}` }),
    };
  }
  if (state.pausedAfter) {
    const written = (next.written ?? []).filter((path) => activeRun.inspector().stat(path));
    return {
      ...common,
      kind: 'pause',
      title: `Paused after step ${state.pausedAfter}`,
      blocks: await blocksForFiles(project, activeRun, written),
    };
  }
  const inspector = activeRun.inspector();
  const patterns = await approvalPatterns(inspector, currentStep.completion?.require_approval);
  const files = patterns.flatMap((pattern) => filesForPattern(inspector, pattern));
  const blocks = await blocksForFiles(project, activeRun, files);
  const canGoFull = hasModifiers(state, [DRAFTED]) && !plan.some(({ task }) => task);
  return { ...common, kind: 'approval', title: terminalSafe(step.name), blocks, canGoFull };
}

async function runView(project: Project, activeRun: ActiveRun): Promise<RunView> {
  const { stored, task, name } = activeRun;
  const journal = sessionJournal(project);
  return {
    workflow: terminalSafe(name),
    steps: stepViews(activeRun),
    task: task && terminalSafe(`${task.id} ${plainTitle(task.title)}`),
    startedAt: stored.state.startedAt,
    usd: journal.events('start').some(({ time }) => Date.parse(time) >= stored.state.startedAt)
      ? journal.costUsd
      : undefined,
    agents: stored.workflow.steps.flatMap(agentsOf).map(({ name }) => name),
    isDrivable: isDrivable(stored.workflow),
    isBeingDriven: isBeingDriven(stored),
    decision: await decisionView(project, activeRun),
  };
}

export async function sessionView(project: Project, loaded?: ActiveRun): Promise<SessionView> {
  const activeRun = loaded ?? (await loadActiveRun(project));
  return { runFile: project.store.runs.path(project.root), run: activeRun && (await runView(project, activeRun)) };
}
