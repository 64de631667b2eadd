import { readFileSync } from 'node:fs';
import { BadInput } from '../../shared/errors.ts';
import { decodeUtf8 } from '../../shared/files.ts';
import { sample } from '../../shared/text.ts';
import { loadActiveRun } from '../../workflow/active-run.ts';
import { copyWorkflow, findWorkflow } from '../../workflow/definition/catalog.ts';
import { renderMermaidGraph } from '../../workflow/definition/graph.ts';
import type { WorkflowStep } from '../../workflow/definition/workflow.ts';
import { describeExclusions, excludeFromRun, includeInRun } from '../../workflow/exclusions.ts';
import { nextInstruction } from '../../workflow/next.ts';
import { listWorkflows, validateWorkflows, workflowStatus } from '../../workflow/overview.ts';
import { goBack, resetRun, startRun } from '../../workflow/run-operations.ts';
import type { AddCommand } from './command.ts';
import { renderNextStep, renderWorkflowList, renderWorkflowStatus, renderWorkflowValidation } from './workflow-text.ts';

type Options = { json?: boolean };

/** The client gives an agent's command two minutes. Slower tests of the base are run when a failure calls for them. */
const BASELINE_MS = 90_000;

const runsTests = ({ completion }: WorkflowStep) =>
  completion?.require_failing || completion?.require_checks?.includes('test');

/** Adds the subcommands to `strut workflow`, or to the root of `strut-workflow`. */
export const addWorkflowSubcommands: AddCommand = (parent, cli) => {
  const command = (usage: string, description: string) =>
    parent.command(usage).description(description).option('--json', 'print JSON');
  const here = () => cli.workspace.currentProject();

  command('list', 'list the workflows that can be started here').action(async (options: Options) => {
    cli.report(options, listWorkflows(await here()), renderWorkflowList);
  });

  /** Where agents do the steps, the next instruction is all that a driver needs. */
  async function standing(options: Options, heading = '', more = {}) {
    const project = await cli.workspace.reopen(await here());
    const status = await workflowStatus(project);
    const isDriven = !options.json && (await loadActiveRun(project))?.stored.workflow.steps.some(({ agent }) => agent);
    const text = isDriven ? renderNextStep(await nextInstruction(project)) : renderWorkflowStatus(status);
    cli.report(options, { ...more, ...status }, () => heading + text);
  }

  command('start <name>', 'start a workflow in this project')
    .option('--change <text>', 'what is wanted, or - to read it from standard input')
    .option('--step', 'pause after each agent')
    .action(async (name: string, options: Options & { change?: string; step?: boolean }) => {
      const project = await here();
      const change = options.change === '-' ? decodeUtf8(readFileSync(0)) : options.change;
      await startRun(project, { ...findWorkflow(project, name), change, stepwise: options.step });
      const started = await cli.workspace.reopen(project);
      const { excluded = [], workflow } = (await loadActiveRun(started))?.stored ?? {};
      const { baseFailureNotices } = await import('../../workflow/checks/base-notices.ts');
      const signal = AbortSignal.timeout(BASELINE_MS);
      const notices = [
        ...(excluded.length ? [describeExclusions(excluded)] : []),
        ...(workflow?.steps.some(runsTests) ? await baseFailureNotices(started, { signal }) : []),
      ];
      await standing(options, notices.map((notice) => `${notice}\n\n`).join(''), { excluded, notices });
    });

  command('next', 'show who is to do what now, with which inputs and output').action(async (options: Options) => {
    cli.report(options, await nextInstruction(await here()), renderNextStep);
  });

  command('status', 'show the steps, and what the current one lacks').action(async (options: Options) => {
    cli.report(options, await workflowStatus(await here()), renderWorkflowStatus);
  });

  command('complete [step]', 'end the current step').action(async (named: string | undefined, options: Options) => {
    const [{ completeStep }, { createStepServices }] = await Promise.all([
      import('../../workflow/complete-step.ts'),
      import('./step-services.ts'),
    ]);
    const tools = createStepServices(
      async () => (await import('../../../modules/index.ts')).builtInGates,
      (text) => void cli.terminal.stderr.write(text),
    );
    const { step, outcome, result } = await completeStep(await here(), tools, named);
    const passed = outcome === 'completed';
    const heading = passed
      ? `Completed step ${step}.`
      : `The run ${outcome === 'halted' ? 'has halted' : 'is sent back'} at step ${step}.`;
    await standing(options, `${heading}${result ? ` ${result}` : ''}\n`, {
      completed: passed ? step : undefined,
      outcome,
      result,
    });
    if (outcome === 'halted') cli.exitWith(1);
  });

  command('graph [name]', 'print a workflow, by default the running one, as a Mermaid flowchart').action(
    async (name: string | undefined, options: Options) => {
      const project = await here();
      const workflow = name ? findWorkflow(project, name).workflow : (await loadActiveRun(project))?.stored.workflow;
      if (!workflow) throw new BadInput('No workflow is running here. Name one, as in `strut-workflow graph strut`.');
      cli.report(options, { mermaid: renderMermaidGraph(workflow) }, ({ mermaid }) => mermaid);
    },
  );

  command('back <step>', 'reopen a step that is done, say to mend a frozen test')
    .requiredOption('--reason <why>', 'what has to change; it is logged')
    .action(async (step: string, options: Options & { reason: string }) => {
      const project = await here();
      await goBack(project, step, options.reason);
      await standing(options);
    });

  command('exclude <path...>', "keep the person's uncommitted changes to these files out of the run").action(
    async (paths: string[], options: Options) => {
      const excluded = await excludeFromRun(await here(), paths);
      cli.report(options, { excluded }, () => describeExclusions(excluded));
    },
  );

  command('include <path...>', 'make excluded files part of the run (an agent has to ask the person)').action(
    async (paths: string[], options: Options) => {
      const included = await includeInRun(await here(), paths);
      cli.report(options, { included }, () => `Now part of the run, whole: ${sample(included, 10)}.`);
    },
  );

  command('reset', 'discard the run and keep its files (only a person can)').action(async (options: Options) => {
    const reset = await resetRun(await here());
    cli.report(options, { reset }, () => (reset ? 'The run is discarded.' : 'No workflow was running here.'));
  });

  command('validate [file]', 'check a workflow file, or all of them').action(
    async (file: string | undefined, options: Options) => {
      const results = validateWorkflows(await here(), file);
      cli.report(options, results, renderWorkflowValidation);
      if (results.some(({ valid }) => !valid)) cli.exitWith(2);
    },
  );

  command('new <name>', "copy a template into this project's workflows/")
    .option('--from <template>', 'the template or workflow to copy', 'feature')
    .action(async (name: string, options: Options & { from: string }) => {
      const file = copyWorkflow(await here(), name, options.from);
      cli.report(options, { name, file }, () => `Wrote ${file}. Edit it, then run \`strut-workflow start ${name}\`.`);
    });
};

export const addWorkflowCommand: AddCommand = (program, cli) =>
  addWorkflowSubcommands(
    program.command('workflow').description('run a YAML workflow; the same as strut-workflow'),
    cli,
  );
