// How the workflow commands read to a person.
import { describe } from '../base/problem.ts';
import { columns, inert, sample } from '../base/text.ts';
import { NO_RUN } from '../workflow/moves.ts';
import type { Next } from '../workflow/next.ts';
import type { Listing, Status, Validation } from '../workflow/overview.ts';

const MARKS = { done: '[x]', current: '[>]', pending: '[ ]', skipped: '[-]' };

export function statusText(status: Status): string {
  if (status.state === 'none') return NO_RUN;
  const { workflow, branch, modifiers, steps, reopened, missing, next } = status;
  const position = steps.findIndex(({ state }) => state === 'current');
  const current = steps[position];
  const standing = current ? `is at step ${current.id} (${position + 1} of ${steps.length})` : 'is finished';
  const lines = [
    `Workflow ${workflow} ${standing}${branch ? `, on branch ${branch}` : ''}${modifiers.length ? `, with ${modifiers.join(', ')}` : ''}.`,
    columns(
      steps.map(({ id, name, state, task }) => [
        `  ${MARKS[state]} ${task ? `${task} ` : ''}${id}`,
        name === id ? '' : name,
      ]),
    ),
  ];
  if (!current) return lines.join('\n');
  if (current.description) lines.push('', current.description.trim());
  if (reopened) lines.push('', `Sent back here by the ${reopened.by}: ${reopened.reason}`);
  lines.push('', ...missing.map(describe), missing.length > 0 ? `Then ${next}` : `Nothing is missing. Next: ${next}`);
  return lines.join('\n');
}

export function listText(listings: Listing[]): string {
  const about = ({ errors, description, steps }: Listing) =>
    errors.length > 0 ? `Cannot be used: ${errors[0]}` : (description?.trim().split('\n')[0] ?? steps.join(' → '));
  return columns(listings.map((item) => [item.name, item.origin, about(item)]));
}

const ORDERS = {
  agent: 'Dispatch each agent with the above, then',
  work: 'Do that, then',
  engine: 'Next:',
};

export function nextText(next: Next): string {
  if (next.state === 'none') return NO_RUN;
  if (next.state === 'finished') return [`Workflow ${next.workflow} is finished.`, ...next.results].join('\n');
  const { state, step, name, description, task, modifiers, agents, inputs, spec, reopened, written, missing } = next;
  const isDue = state === 'agent' || state === 'work' || state === 'engine';
  const rows: [string, string | undefined][] = [
    ['Written', written?.join(', ')],
    [isDue ? 'Step' : 'Next step', name === step ? step : `${step}: ${name}`],
    ['Task', task && `${task.id} ${inert(task.title)}`],
    ['Modifiers', modifiers.join(', ')],
    ['Spec', spec],
    ...(isDue ? agents : []).flatMap(({ name: agent, model, output, schema }): [string, string | undefined][] => [
      ['Agent', model ? `${agent}, model ${model}` : agent],
      ['  writes', output && `${output}, matching ${schema}`],
    ]),
    ['Inputs', isDue ? sample(inputs, 40) : undefined],
  ];
  return [
    columns(rows.filter((row): row is [string, string] => Boolean(row[1]))),
    ...(description ? [description.trim()] : []),
    ...(reopened && state !== 'halted' ? [`Sent back here by the ${reopened.by}: ${reopened.reason}`] : []),
    ...missing.map((problem) => `${isDue ? 'Missing: ' : ''}${describe(problem)}`),
    ...(isDue ? [`${ORDERS[state]} ${next.next}`] : []),
  ].join('\n');
}

export const validationText = (results: Validation[]): string =>
  results.flatMap(({ file, valid, errors }) => (valid ? [`${file} is valid.`] : errors)).join('\n');
