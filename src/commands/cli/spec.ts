import { loadActiveRun } from '../../workflow/active-run.ts';
import { hasModifiers } from '../../workflow/outputs.ts';
import { createSpec, useSpec } from '../../workflow/specs/start-spec.ts';
import type { AddCommand } from './command.ts';

const A_SPEC = "its path, number or slug; defaults to the branch's";

export const addSpecCommand: AddCommand = (program, { workspace, report, exitWith }) => {
  const command = program.command('spec').description("start, pick, lint or trace the branch's spec");

  command
    .command('new')
    .description('start a spec from the template')
    .argument('[name]', "defaults to the branch's name")
    .option('--json', 'print JSON')
    .action(async (name: string | undefined, options: { json?: boolean }) => {
      const project = await workspace.currentProject();
      const spec = await createSpec(project.requireCheckout(), name);
      if (spec.created) await project.audit({ kind: 'spec', summary: `created ${spec.document}` });
      report(options, spec, ({ created, document, written }) =>
        [
          created ? `Created ${document}.` : `${document} exists already.`,
          written ? [] : 'Fill it in: the template alone is no spec.',
        ]
          .flat()
          .join(' '),
      );
    });

  command
    .command('use')
    .description('work to an existing spec on this branch')
    .argument('<spec>', 'its path, number or slug')
    .option('--json', 'print JSON')
    .action(async (wanted: string, options: { json?: boolean }) => {
      const project = await workspace.currentProject();
      const checkout = project.requireCheckout();
      const spec = await useSpec(checkout, wanted, workspace.caller.cwd);
      const { name } = await checkout.branch();
      await project.audit({ kind: 'spec', summary: `${name} uses ${spec.path}` });
      report(options, spec, ({ document }) => `Branch ${name} now works to ${document}.`);
    });

  command
    .command('lint')
    .description('check the requirements, criteria, links and tasks of a spec')
    .argument('[spec]', A_SPEC)
    .option('--json', 'print JSON')
    .action(async (wanted: string | undefined, options: { json?: boolean }) => {
      const { findSpecDocument, lintSpec, renderLint } = await import('../../workflow/specs/index.ts');
      const project = await workspace.currentProject();
      const lint = lintSpec(project, await findSpecDocument(project, wanted));
      report(options, lint, renderLint);
      if (!lint.ok) exitWith(1);
    });

  command
    .command('trace')
    .description('follow each requirement to a criterion, a test and a recorded result')
    .argument('[spec]', A_SPEC)
    .option('--trust', 'ask for a test of each MUST NEVER too, as a run under trust does')
    .option('--json', 'print JSON')
    .action(async (wanted: string | undefined, options: { trust?: boolean; json?: boolean }) => {
      const { findSpecDocument, renderTrace, traceSpec } = await import('../../workflow/specs/index.ts');
      const project = await workspace.currentProject();
      const state = (await loadActiveRun(project))?.stored.state;
      const trust = options.trust ?? (state !== undefined && hasModifiers(state, ['trust']));
      const trace = await traceSpec(project, await findSpecDocument(project, wanted), { trust });
      report(options, trace, renderTrace);
      if (!trace.ok) exitWith(1);
    });
};
