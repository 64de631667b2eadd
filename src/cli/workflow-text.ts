// How the workflow commands read to a person.
import { describe } from '../base/problem.ts';
import { NO_RUN } from '../workflow/moves.ts';
import type { Listing, Status, Validation } from '../workflow/reports.ts';

const MARKS = { done: '[x]', current: '[>]', pending: '[ ]' };

const widest = (cells: string[]): number => Math.max(...cells.map((cell) => cell.length));

export function statusText(status: Status): string {
  if (status.state === 'none') return NO_RUN;
  const { workflow, branch, steps, reopened, missing, next } = status;
  const position = steps.findIndex(({ state }) => state === 'current');
  const current = steps[position];
  const standing = current ? `is at step ${current.id} (${position + 1} of ${steps.length})` : 'is finished';
  const width = widest(steps.map(({ id }) => id));
  const lines = [
    `Workflow ${workflow} ${standing}${branch ? `, on branch ${branch}` : ''}.`,
    ...steps.map(({ id, name, state }) =>
      `  ${MARKS[state]} ${id.padEnd(width)}  ${name === id ? '' : name}`.trimEnd(),
    ),
  ];
  if (!current) return lines.join('\n');
  if (current.description) lines.push('', current.description.trim());
  if (reopened) lines.push('', `Sent back here by the ${reopened.by}: ${reopened.reason}`);
  lines.push('', ...missing.map(describe), missing.length > 0 ? `Then ${next}` : `Nothing is missing. Next: ${next}`);
  return lines.join('\n');
}

export function listText(listings: Listing[]): string {
  const width = widest(listings.map(({ name }) => name));
  const about = ({ errors, description, steps }: Listing) =>
    errors.length > 0 ? `Cannot be used: ${errors[0]}` : (description?.trim().split('\n')[0] ?? steps.join(' → '));
  return listings.map((item) => `${item.name.padEnd(width)}  ${item.origin.padEnd(8)}  ${about(item)}`).join('\n');
}

export const validationText = (results: Validation[]): string =>
  results.flatMap(({ file, valid, errors }) => (valid ? [`${file} is valid.`] : errors)).join('\n');
