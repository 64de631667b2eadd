import type { Finding } from '../../src/engine/gate.ts';
import { refuse } from '../../src/engine/gate.ts';
import { run } from '../../src/shared/problem.ts';
import type { ActiveRun } from '../../src/workflow/active-run.ts';
import type { PipelineFileChange } from '../../src/workflow/contracts/pipeline-file-changes.ts';

/** The client puts a plugin's name before those of its agents. Anyone may write an output that names no agent. */
export const isExpectedAgent = (owner: string | undefined, caller: string | undefined): boolean =>
  !owner || caller === owner || Boolean(caller?.endsWith(`:${owner}`));

const LEAVE_IT = `leave it as it is, and ${run('strut-workflow', 'next')}`;

/** An output is written during its step, by its agent. */
export function checkOutputAuthor(
  { name, step }: ActiveRun,
  { path, expectedOutput, resultingFile }: PipelineFileChange,
  caller: string | undefined,
): Finding[] {
  if (!expectedOutput)
    return [refuse(`While workflow ${name} runs, only strut changes ${path || 'the project folder'}.`, LEAVE_IT)];
  if (!expectedOutput.isDue) {
    const problem = `${path} is an output of step ${expectedOutput.step.id}, and workflow ${name} does not ask for it now, at step ${step.id}.`;
    return [refuse(problem, LEAVE_IT)];
  }
  const owner = expectedOutput.output.agent?.name;
  if (!isExpectedAgent(owner, caller)) {
    const problem = `Only the agent ${owner} writes ${path}, and this call is from ${caller ?? 'the main session'}.`;
    return [refuse(problem, `have the agent ${owner} do step ${step.id} and write the file itself`)];
  }
  if (!resultingFile || resultingFile.content !== undefined) return [];
  const problem = `strut records what is written to ${path}, and cannot tell what this call would put there.`;
  return [refuse(problem, `write \`${path}\` with the Write tool`)];
}
