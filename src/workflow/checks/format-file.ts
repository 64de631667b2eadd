import type { Project } from '../../project/project.ts';
import { Refused } from '../../shared/errors.ts';
import type { CheckableCode } from './checkable-code.ts';
import { findFormatter } from './find-commands.ts';
import { runCheckCommand } from './run-commands.ts';

/** Well within the time that the client gives a hook. */
const SECONDS = 20;

export async function formatFile(project: Project, code: CheckableCode, path: string): Promise<void> {
  const formatter = await findFormatter(code.folders(), project.policy, path);
  if (!formatter) return;
  const { outcome, command, cause } = await runCheckCommand(project, formatter, { seconds: SECONDS });
  await project.audit({ kind: 'format', summary: `${outcome}: ${command}` });
  // A mere failure is most often a file that is half written.
  if (outcome === 'cannot-run') throw new Refused(`${path} was not formatted: \`${command}\` ${cause}.`);
}
