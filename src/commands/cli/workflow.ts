import { BadInput } from '../../shared/errors.ts';
import { sample } from '../../shared/text.ts';
import { loadActiveRun } from '../../workflow/active-run.ts';
import { copyWorkflow, findWorkflow } from '../../workflow/definition/catalog.ts';
import { renderMermaidGraph } from '../../workflow/definition/graph.ts';
import type { Workflow, WorkflowStep } from '../../workflow/definition/workflow.ts';
import { describeExclusions, excludeFromRun, includeInRun } from '../../workflow/exclusions.ts';
import { FULL } from '../../workflow/machine/short-path.ts';
import { nextInstruction } from '../../workflow/next.ts';
import { listWorkflows, validateWorkflows, workflowStatus } from '../../workflow/overview.ts';
import { goBack, haltForAgent, resetRun, startRun } from '../../workflow/run-operations.ts';
import { type AddCommand, jsonCommand } from './command.ts';
import { renderNextStep, renderWorkflowList, renderWorkflowStatus, renderWorkflowValidation } from './workflow-text.ts';

type Options = { json?: boolean };

/**
 * How long `start` may spend finding the tests that already fail on the base branch. Claude Code kills an agent's
 * command after two minutes. A slower suite is run on the base later, when a test fails.
 */
const BASELINE_TIMEOUT_MS = 90_000;

const runsTests = ({ completion }: WorkflowStep) =>
  completion?.require_failing || completion?.require_checks?.includes('test');

const opensPullRequest = ({ steps }: Workflow) =>
  steps.some(({ run, when }) => !when && [run].flat().includes('open-pr'));

/** Adds the subcommands to `strut workflow`, or to the root of `strut-workflow`. */
export const addWorkflowSubcommands: AddCommand = (parent, { workspace, terminal, report, exitWith }) => {
  const command = (usage: string, description: string) => jsonCommand(parent, usage, description);
  const currentProject = () => workspace.currentProject();

  /** Prints the run's state after a change. If agents do its steps, the next instruction is all that the caller needs. */
  async function printStatus({ json }: Options, heading = '', extraFields = {}) {
    const project = await workspace.reopen(await currentProject());
    const status = await workflowStatus(project);
    const hasAgents = !json && (await loadActiveRun(project))?.stored.workflow.steps.some(({ agent }) => agent);
    const next = hasAgents && (await nextInstruction(project));
    const data = { ...extraFields, ...status };
    report(data, (_, paint) => heading + (next ? renderNextStep(next, paint) : renderWorkflowStatus(status, paint)));
  }

  command('list', 'list the workflows that can be started here').action(async () => {
    report(listWorkflows(await currentProject()), renderWorkflowList);
  });

  command('start <name>', 'start a workflow in this project')
    .option('--change <text>', 'describe the change to make, or give - to read that from standard input')
    .option('--step', 'pause after each agent')
    .option('--full', 'take every step, however small the change')
    .action(async (name: string, options: Options & { change?: string; step?: boolean; full?: boolean }) => {
      const project = await currentProject();
      const change = options.change === '-' ? await terminal.readInput() : options.change;
      await startRun(
        project,
        { ...findWorkflow(project, name), change, stepwise: options.step },
        options.full ? [FULL] : undefined,
      );
      const started = await workspace.reopen(project);
      const { excluded = [], workflow } = (await loadActiveRun(started))?.stored ?? {};
      const { checkBaseline } = await import('../../workflow/checks/base-notices.ts');
      const signal = AbortSignal.timeout(BASELINE_TIMEOUT_MS);
      const baseline = workflow?.steps.some(runsTests) ? await checkBaseline(started, { signal }) : undefined;
      const notices = [
        ...(excluded.length ? [describeExclusions(excluded)] : []),
        ...(baseline ? [...baseline.notices, ...baseline.problems] : []),
        ...(workflow && opensPullRequest(workflow)
          ? await (await import('../driver/preflight.ts')).pullRequestProblems(started)
          : []),
      ];
      await printStatus(options, notices.map((notice) => `${notice}\n\n`).join(''), { excluded, notices });
    });

  command('next', 'show who is to do what now, with which inputs and output').action(async () => {
    report(await nextInstruction(await currentProject()), renderNextStep);
  });

  command('status', 'show the steps, and what the current one still needs').action(async () => {
    report(await workflowStatus(await currentProject()), renderWorkflowStatus);
  });

  command('complete [step]', 'end the current step').action(async (named: string | undefined, options: Options) => {
    const { completeStep } = await import('../../workflow/complete-step.ts');
    const { createStepServices } = await import('./step-services.ts');
    const loadGates = async () => (await import('../../../modules/index.ts')).builtInGates;
    const services = createStepServices(loadGates, (text) => void terminal.stderr.write(text));
    const { step, outcome, result } = await completeStep(await currentProject(), services, named);
    const completed = outcome === 'completed' ? step : undefined;
    const setback = outcome === 'halted' ? 'has halted' : 'is sent back';
    const heading = completed ? `Completed step ${step}.` : `The run ${setback} at step ${step}.`;
    await printStatus(options, `${heading}${result ? ` ${result}` : ''}\n`, { completed, outcome, result });
    if (outcome === 'halted') exitWith(1);
  });

  command('graph [name]', 'print a workflow, by default the running one, as a Mermaid chart').action(async (name) => {
    const project = await currentProject();
    const workflow = name ? findWorkflow(project, name).workflow : (await loadActiveRun(project))?.stored.workflow;
    if (!workflow) throw new BadInput('No workflow is running here. Name one, as in `strut-workflow graph strut`.');
    report({ mermaid: renderMermaidGraph(workflow) }, ({ mermaid }) => mermaid);
  });

  command('back <step>', 'reopen a completed step, for example to fix a frozen test')
    .requiredOption('--reason <why>', 'what has to change; it is logged')
    .action(async (step: string, options: Options & { reason: string }) => {
      await goBack(await currentProject(), step, options.reason);
      await printStatus(options);
    });

  command('halt', "halt the run for the person, with an agent's objection or question")
    .requiredOption('--reason <why>', 'what the agent said')
    .action(async (options: Options & { reason: string }) => {
      const reason = /^(BLOCKED|QUESTION):/.test(options.reason) ? options.reason : `BLOCKED: ${options.reason}`;
      await haltForAgent(await currentProject(), reason);
      await printStatus(options);
    });

  command('exclude <path...>', "keep the person's uncommitted files out of the run").action(async (paths) => {
    const excluded = await excludeFromRun(await currentProject(), paths);
    report({ excluded }, () => describeExclusions(excluded));
  });

  command('include <path...>', 'add excluded files to the run (an agent has to ask first)').action(async (paths) => {
    const included = await includeInRun(await currentProject(), paths);
    report({ included }, () => `Now part of the run, with all their changes: ${sample(included, 10)}.`);
  });

  command('reset', 'discard the run and keep its files (human-only)').action(async () => {
    const reset = await resetRun(await currentProject());
    report({ reset }, () => (reset ? 'The run is discarded.' : 'No workflow was running here.'));
  });

  command('validate [file]', 'check a workflow file, or all of them').action(async (file: string | undefined) => {
    const results = validateWorkflows(await currentProject(), file);
    report(results, renderWorkflowValidation);
    if (results.some(({ valid }) => !valid)) exitWith(2);
  });

  command('new <name>', "copy a template into this project's workflows/")
    .option('--from <template>', 'the template or workflow to copy', 'feature')
    .action(async (name: string, { from }: { from: string }) => {
      const file = copyWorkflow(await currentProject(), name, from);
      report({ name, file }, () => `Wrote ${file}. Edit it, then run \`strut-workflow start ${name}\`.`);
    });
};

export const addWorkflowCommand: AddCommand = (program, cli) => {
  const parent = program.command('workflow').description('run a YAML workflow; the same as strut-workflow');
  addWorkflowSubcommands(parent, cli);
};
