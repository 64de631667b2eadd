import type { Project } from '../../project/project.ts';
import { Refused } from '../../shared/errors.ts';
import type { CheckableCode } from './checkable-code.ts';
import { findFormatter } from './find-commands.ts';
import { runCheckCommand } from './run-commands.ts';

/** Well within the client's time limit for a hook. */
const TIMEOUT_SECONDS = 20;

export async function formatFile(project: Project, code: CheckableCode, path: string): Promise<void> {
  const formatter = await findFormatter(code.folders(), project.policy, path);
  if (!formatter) return;
  const { outcome, command, cause } = await runCheckCommand(project, formatter, { seconds: TIMEOUT_SECONDS });
  await project.audit({ kind: 'format', summary: `${outcome}: ${command}` });
  // An ordinary failure is not reported, as it usually means that the file is half written and does not parse.
  if (outcome === 'cannot-run') throw new Refused(`${path} was not formatted: \`${command}\` ${cause}.`);
}
