import { formatProblem } from '../../shared/problem.ts';
import type { AgentAssignment, StepInstruction } from '../../workflow/next.ts';

/** The prompt is one command-line argument, so each part is cut to keep it well below the system's limit. */
const MAX_PART = 8000;

const CALL_FOR_HELP =
  /^[ \t>#*_`-]*(BLOCKED|QUESTION)[*_`]*:(?![*_`\s]*(?:[Nn]one|[Nn]othing|N\/A)\W*$)[*_`]*\s*(\S[\s\S]*)/m;

/** What an agent's reply asks of the person, from its `BLOCKED:` or `QUESTION:` to its end. */
export function findCallForHelp(reply: string): string | undefined {
  const [, kind, text = ''] = CALL_FOR_HELP.exec(reply) ?? [];
  return kind && `${kind}: ${text.trim().slice(0, MAX_PART)}`;
}

/** The prompt for one agent at one step. Its standing instructions are in its own agent file. */
export function buildAgentPrompt({ output, schema }: AgentAssignment, next: StepInstruction, refusal?: string): string {
  const { step, name, description, task, modifiers, spec, inputs, remarks, answered, reopened, missing } = next;
  const parts = [
    `Step ${step}: ${name}.`,
    description,
    task && `Task: ${task.id} ${task.title}`,
    modifiers.length > 0 && `Modifiers: ${modifiers.join(', ')}`,
    spec && `Spec folder: ${spec}`,
    inputs.length > 0 && `Inputs: ${inputs.join(', ')}`,
    output && `Output: ${output}, which must match ${schema}`,
    remarks.length > 0 && `The person said earlier, and it still holds:\n- ${remarks.join('\n- ')}`,
    answered,
    reopened && `The ${reopened.by} sent the run back to this step: ${reopened.reason}`,
    refusal ? `Your last try did not meet the step. ${refusal}` : !output && missing.map(formatProblem).join('\n'),
    'Stop when your part is done: the engine checks it and moves on. If only the person can settle something, end with a line that starts with `BLOCKED:` or `QUESTION:`, which halts the run.',
  ];
  return parts.flatMap((part) => (part ? part.slice(0, MAX_PART) : [])).join('\n');
}
