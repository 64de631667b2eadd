import { formatProblem } from '../../shared/problem.ts';
import type { AgentAssignment, StepInstruction } from '../../workflow/next.ts';

/** The prompt is one command-line argument, so each part is cut to keep it well below the system's limit. */
const MAX_PART = 8000;

/** The prompt for one agent at one step. Its standing instructions are in its own agent file. */
export function buildAgentPrompt({ output, schema }: AgentAssignment, next: StepInstruction, refusal?: string): string {
  const { step, name, description, task, spec, inputs, reopened, missing } = next;
  const parts = [
    `Step ${step}: ${name}.`,
    description,
    task && `Task: ${task.id} ${task.title}`,
    spec && `Spec folder: ${spec}`,
    inputs.length > 0 && `Inputs: ${inputs.join(', ')}`,
    output && `Output: ${output}, which must match ${schema}`,
    reopened && `The ${reopened.by} sent the run back to this step: ${reopened.reason}`,
    refusal ? `Your last try did not meet the step. ${refusal}` : !output && missing.map(formatProblem).join('\n'),
    'Nobody is there to answer questions. Stop when your part is done: the engine checks it and moves on.',
  ];
  return parts.flatMap((part) => (part ? part.slice(0, MAX_PART) : [])).join('\n');
}
