import { loadActiveRun } from '../../workflow/active-run.ts';
import { hasModifiers } from '../../workflow/outputs.ts';
import { createSpec, useSpec } from '../../workflow/specs/start-spec.ts';
import { type AddCommand, jsonCommand } from './command.ts';

const SPEC_ARGUMENT = ['[spec]', "its path, number or slug; defaults to the branch's"] as const;

export const addSpecCommand: AddCommand = (program, { workspace, report, exitWith }) => {
  const parent = program.command('spec').description("start, pick, lint or trace the branch's spec");

  jsonCommand(parent, 'new', 'start a spec from the template')
    .argument('[name]', "defaults to the branch's name")
    .action(async (name: string | undefined) => {
      const project = await workspace.currentProject();
      const spec = await createSpec(project.requireCheckout(), name);
      if (spec.created) await project.audit({ kind: 'spec', summary: `created ${spec.document}` });
      const outcome = spec.created ? `Created ${spec.document}.` : `${spec.document} exists already.`;
      const advice = spec.written ? '' : ' Fill it in: an empty template does not count as a spec.';
      report(spec, () => outcome + advice);
    });

  jsonCommand(parent, 'use', 'use an existing spec for this branch')
    .argument('<spec>', 'its path, number or slug')
    .action(async (wanted: string) => {
      const project = await workspace.currentProject();
      const checkout = project.requireCheckout();
      const spec = await useSpec(checkout, wanted, workspace.caller.cwd);
      const { name } = await checkout.branch();
      await project.audit({ kind: 'spec', summary: `${name} uses ${spec.path}` });
      report(spec, ({ document }) => `Branch ${name} now uses ${document}.`);
    });

  jsonCommand(parent, 'lint', 'check the requirements, criteria, links and tasks of a spec')
    .argument(...SPEC_ARGUMENT)
    .action(async (wanted: string | undefined) => {
      const { findSpecDocument, lintSpec, renderLint } = await import('../../workflow/specs/index.ts');
      const project = await workspace.currentProject();
      const lint = lintSpec(project, await findSpecDocument(project, wanted));
      report(lint, renderLint);
      if (!lint.ok) exitWith(1);
    });

  jsonCommand(parent, 'trace', 'follow each requirement to a criterion, a test and a recorded result')
    .argument(...SPEC_ARGUMENT)
    .option('--trust', 'also require a test for each MUST NEVER, as a run with the trust modifier does')
    .action(async (wanted: string | undefined, options: { trust?: boolean }) => {
      const { findSpecDocument, renderTrace, traceSpec } = await import('../../workflow/specs/index.ts');
      const project = await workspace.currentProject();
      const state = (await loadActiveRun(project))?.stored.state;
      const trust = options.trust ?? (state !== undefined && hasModifiers(state, ['trust']));
      const trace = await traceSpec(project, await findSpecDocument(project, wanted), { trust });
      report(trace, renderTrace);
      if (!trace.ok) exitWith(1);
    });
};
