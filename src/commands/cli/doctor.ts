import { Refused } from '../../shared/errors.ts';
import type { AddCommand, CliContext } from './command.ts';

export async function runDoctor(cli: CliContext, { fix, json }: { fix?: boolean; json?: boolean }): Promise<void> {
  const [{ builtInGates }, { diagnose }, { renderDiagnosis, renderFailures }] = await Promise.all([
    import('../../../modules/index.ts'),
    import('../doctor/doctor.ts'),
    import('./doctor-text.ts'),
  ]);
  const diagnosis = await diagnose(cli.workspace.caller, builtInGates, { fix });
  cli.report({ json }, diagnosis, renderDiagnosis);
  if (diagnosis.ok) return;
  if (!json) throw new Refused(renderFailures(diagnosis));
  cli.exitWith(1);
}

export const addDoctorCommand: AddCommand = (program, cli) => {
  program
    .command('doctor')
    .description('check the install and this project, then show each gate refusing in a scratch repository')
    .option('--fix', 'first mend what can be mended safely')
    .option('--json', 'print JSON')
    .action((options) => runDoctor(cli, options));
};
