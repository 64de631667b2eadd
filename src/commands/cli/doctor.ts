import { Refused } from '../../shared/errors.ts';
import { type AddCommand, type CliContext, jsonCommand } from './command.ts';
import { renderDiagnosis, renderFailures } from './doctor-text.ts';

export async function runDoctor(cli: CliContext, { fix, json }: { fix?: boolean; json?: boolean }): Promise<void> {
  const { builtInGates } = await import('../../../modules/index.ts');
  const { diagnose } = await import('../doctor/doctor.ts');
  const diagnosis = await diagnose(cli.workspace.caller, builtInGates, { fix });
  cli.report(diagnosis, renderDiagnosis);
  if (diagnosis.ok) return;
  if (!json) throw new Refused(renderFailures(diagnosis));
  cli.exitWith(1);
}

export const addDoctorCommand: AddCommand = (program, cli) =>
  jsonCommand(program, 'doctor', 'check the install and this project, then test each gate in a scratch repository')
    .option('--fix', 'first repair what can be repaired safely')
    .action((options) => runDoctor(cli, options));
