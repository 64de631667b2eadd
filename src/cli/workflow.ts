import { copyWorkflow, findWorkflow } from '../workflow/catalog.ts';
import { completeStep, goBack, resetRun, startRun } from '../workflow/moves.ts';
import { listWorkflows, statusOf, validateWorkflows } from '../workflow/reports.ts';
import type { AddCommand } from './command.ts';
import { listText, statusText, validationText } from './workflow-text.ts';

type Options = { json?: boolean };

/** Adds the subcommands to `strut workflow`, or to the root of `strut-workflow`. */
export const addWorkflowCommands: AddCommand = (parent, cli) => {
  const command = (usage: string, description: string) =>
    parent.command(usage).description(description).option('--json', 'print JSON');
  const here = () => cli.workspace.here();

  command('list', 'list the workflows that can be started here').action(async (options: Options) => {
    cli.report(options, listWorkflows(await here()), listText);
  });

  command('start <name>', 'start a workflow in this project').action(async (name: string, options: Options) => {
    const project = await here();
    await startRun(project, findWorkflow(project, name));
    cli.report(options, await statusOf(project), statusText);
  });

  command('status', 'show the steps, and what the current one lacks').action(async (options: Options) => {
    cli.report(options, await statusOf(await here()), statusText);
  });

  command('complete [step]', 'end the current step').action(async (step: string | undefined, options: Options) => {
    const project = await here();
    const completed = await completeStep(project, step);
    const status = { completed, ...(await statusOf(project)) };
    cli.report(options, status, () => `Completed step ${completed}.\n${statusText(status)}`);
  });

  command('back <step>', 'reopen a step that is done, say to mend a frozen test')
    .requiredOption('--reason <why>', 'what has to change; it is logged')
    .action(async (step: string, options: Options & { reason: string }) => {
      const project = await here();
      await goBack(project, step, options.reason);
      cli.report(options, await statusOf(project), statusText);
    });

  command('reset', 'discard the run and keep its files (only a person can)').action(async (options: Options) => {
    const reset = await resetRun(await here());
    cli.report(options, { reset }, () => (reset ? 'The run is discarded.' : 'No workflow was running here.'));
  });

  command('validate [file]', 'check a workflow file, or all of them').action(
    async (file: string | undefined, options: Options) => {
      const results = validateWorkflows(await here(), file);
      cli.report(options, results, validationText);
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

export const addWorkflow: AddCommand = (program, cli) =>
  addWorkflowCommands(program.command('workflow').description('run a YAML workflow; the same as strut-workflow'), cli);
