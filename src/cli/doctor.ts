import { Refused } from '../base/errors.ts';
import type { AddCommand, Cli } from './command.ts';

export async function runDoctor(cli: Cli, { fix, json }: { fix?: boolean; json?: boolean }): Promise<void> {
  const [{ modules }, { diagnose }, { renderDiagnosis, renderFailures }] = await Promise.all([
    import('../../modules/index.ts'),
    import('../doctor/doctor.ts'),
    import('./doctor-text.ts'),
  ]);
  const diagnosis = await diagnose(cli.workspace.caller, modules, { fix });
  cli.report({ json }, diagnosis, renderDiagnosis);
  if (diagnosis.ok) return;
  if (!json) throw new Refused(renderFailures(diagnosis));
  cli.exitWith(1);
}

export const addDoctor: AddCommand = (program, cli) => {
  program
    .command('doctor')
    .description('check the install and this project, then show each gate refusing in a scratch repository')
    .option('--fix', 'first mend what can be mended safely')
    .option('--json', 'print JSON')
    .action((options) => runDoctor(cli, options));
};
