import { newSpec, useSpec } from '../repo/start-spec.ts';
import type { AddCommand } from './command.ts';

export const addSpec: AddCommand = (program, { workspace, report }) => {
  const command = program.command('spec').description("start or pick the branch's spec");

  command
    .command('new')
    .description('start a spec from the template')
    .argument('[name]', "defaults to the branch's name")
    .option('--json', 'print JSON')
    .action(async (name: string | undefined, options: { json?: boolean }) => {
      const project = await workspace.here();
      const spec = await newSpec(project.requireCheckout(), name);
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
      const project = await workspace.here();
      const checkout = project.requireCheckout();
      const spec = await useSpec(checkout, wanted, workspace.caller.cwd);
      const { name } = await checkout.branch();
      await project.audit({ kind: 'spec', summary: `${name} uses ${spec.path}` });
      report(options, spec, ({ document }) => `Branch ${name} now works to ${document}.`);
    });
};
