import { Refused } from '../base/errors.ts';
import type { Project } from '../project/project.ts';
import type { Code } from './code.ts';
import { findFormatter } from './commands.ts';
import { runCommand } from './run.ts';

/** Well within the time that the client gives a hook. */
const SECONDS = 20;

export async function formatFile(project: Project, code: Code, path: string): Promise<void> {
  const formatter = await findFormatter(code.folders(), project.policy, path);
  if (!formatter) return;
  const { outcome, command, cause } = await runCommand(project, formatter, { seconds: SECONDS });
  await project.audit({ kind: 'format', summary: `${outcome}: ${command}` });
  // A mere failure is most often a file that is half written.
  if (outcome === 'cannot-run') throw new Refused(`${path} was not formatted: \`${command}\` ${cause}.`);
}
