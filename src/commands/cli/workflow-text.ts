// How the workflow commands read to a person.
import { formatProblem } from '../../shared/problem.ts';
import { formatColumns, sample, terminalSafe } from '../../shared/text.ts';
import type { NextInstruction } from '../../workflow/next.ts';
import type { WorkflowListItem, WorkflowStatus, WorkflowValidation } from '../../workflow/overview.ts';
import { NO_RUN_MESSAGE } from '../../workflow/run-operations.ts';

const MARKS = { done: '[x]', current: '[>]', pending: '[ ]', skipped: '[-]' };

export function renderWorkflowStatus(status: WorkflowStatus): string {
  if (status.state === 'none') return NO_RUN_MESSAGE;
  const { workflow, branch, modifiers, steps, reopened, missing, next } = status;
  const position = steps.findIndex(({ state }) => state === 'current');
  const current = steps[position];
  const standing = current ? `is at step ${current.id} (${position + 1} of ${steps.length})` : 'is finished';
  const lines = [
    `Workflow ${workflow} ${standing}${branch ? `, on branch ${branch}` : ''}${modifiers.length ? `, with ${modifiers.join(', ')}` : ''}.`,
    formatColumns(
      steps.map(({ id, name, state, task }) => [
        `  ${MARKS[state]} ${task ? `${task} ` : ''}${id}`,
        name === id ? '' : name,
      ]),
    ),
  ];
  if (!current) return lines.join('\n');
  if (current.description) lines.push('', current.description.trim());
  if (reopened) lines.push('', `Sent back here by the ${reopened.by}: ${reopened.reason}`);
  lines.push(
    '',
    ...missing.map(formatProblem),
    missing.length > 0 ? `Then ${next}` : `Nothing is missing. Next: ${next}`,
  );
  return lines.join('\n');
}

export function renderWorkflowList(listings: WorkflowListItem[]): string {
  const about = ({ errors, description, steps }: WorkflowListItem) =>
    errors.length > 0 ? `Cannot be used: ${errors[0]}` : (description?.trim().split('\n')[0] ?? steps.join(' → '));
  return formatColumns(listings.map((item) => [item.name, item.origin, about(item)]));
}

const ORDERS = {
  agent: 'Dispatch each agent with the above, then',
  work: 'Do that, then',
  engine: 'Next:',
};

export function renderNextStep(next: NextInstruction): string {
  if (next.state === 'none') return NO_RUN_MESSAGE;
  if (next.state === 'finished') return [`Workflow ${next.workflow} is finished.`, ...next.results].join('\n');
  const { state, step, name, description, task, modifiers, agents, inputs, spec, reopened, written, missing } = next;
  const isDue = state === 'agent' || state === 'work' || state === 'engine';
  const rows: [string, string | undefined][] = [
    ['Written', written?.join(', ')],
    [isDue ? 'Step' : 'Next step', name === step ? step : `${step}: ${name}`],
    ['Task', task && `${task.id} ${terminalSafe(task.title)}`],
    ['Modifiers', modifiers.join(', ')],
    ['Spec', spec],
    ...(isDue ? agents : []).flatMap(({ name: agent, model, output, schema }): [string, string | undefined][] => [
      ['Agent', model ? `${agent}, model ${model}` : agent],
      ['  writes', output && `${output}, matching ${schema}`],
    ]),
    ['Inputs', isDue ? sample(inputs, 40) : undefined],
  ];
  return [
    formatColumns(rows.filter((row): row is [string, string] => Boolean(row[1]))),
    ...(description ? [description.trim()] : []),
    ...(reopened && state !== 'halted' ? [`Sent back here by the ${reopened.by}: ${reopened.reason}`] : []),
    ...missing.map((problem) => `${isDue ? 'Missing: ' : ''}${formatProblem(problem)}`),
    ...(isDue ? [`${ORDERS[state]} ${next.next}`] : []),
  ].join('\n');
}

export const renderWorkflowValidation = (results: WorkflowValidation[]): string =>
  results.flatMap(({ file, valid, errors }) => (valid ? [`${file} is valid.`] : errors)).join('\n');
