import type { CheckContext, Finding } from '../../src/engine/gate.ts';
import { refuse } from '../../src/engine/gate.ts';
import { run } from '../../src/shared/problem.ts';
import type { PipelineFileChange } from '../../src/workflow/contracts/pipeline-file-changes.ts';

export type RunningWorkflow = NonNullable<Awaited<ReturnType<CheckContext['workflow']>>>;

/** The client puts a plugin's name before those of its agents. An output with no agent is anyone's. */
export const isExpectedAgent = (owner: string | undefined, caller: string | undefined): boolean =>
  !owner || caller === owner || Boolean(caller?.endsWith(`:${owner}`));

const LEAVE_IT = `leave it as it is, and ${run('strut-workflow', 'next')}`;

/** An output is written during its step, by its agent. */
export function checkOutputAuthor(
  { name, step }: RunningWorkflow,
  { path, expectedOutput: owed, resultingFile: leaves }: PipelineFileChange,
  caller: string | undefined,
): Finding[] {
  if (!owed)
    return [refuse(`While workflow ${name} runs, only strut changes ${path || 'the project folder'}.`, LEAVE_IT)];
  if (!owed.isDue) {
    const problem = `${path} is an output of step ${owed.step.id}, and workflow ${name} does not ask for it now, at step ${step.id}.`;
    return [refuse(problem, LEAVE_IT)];
  }
  const owner = owed.output.agent?.name;
  if (!isExpectedAgent(owner, caller)) {
    const problem = `Only the agent ${owner} writes ${path}, and this call is from ${caller ?? 'the main session'}.`;
    return [refuse(problem, `have the agent ${owner} do step ${step.id} and write the file itself`)];
  }
  if (!leaves || leaves.content !== undefined) return [];
  const problem = `strut records what is written to ${path}, and cannot tell what this call would put there.`;
  return [refuse(problem, `write \`${path}\` with the Write tool`)];
}
