// The text output of the workflow commands.
import { formatColumns, sample, terminalSafe } from '../../shared/text.ts';
import type { NextInstruction } from '../../workflow/next.ts';
import type { WorkflowListItem, WorkflowStatus, WorkflowValidation } from '../../workflow/overview.ts';
import { NO_RUN_MESSAGE } from '../../workflow/run-operations.ts';
import { type Paint, plain, renderProblem, type Style } from './frame/colour.ts';

const MARKS = {
  done: ['good', '[x]'],
  current: ['warn', '[>]'],
  pending: [undefined, '[ ]'],
  skipped: [undefined, '[-]'],
} satisfies Record<string, [Style | undefined, string]>;

const sentBack = ({ by, reason }: { by: string; reason: string }) => `Sent back here by the ${by}: ${reason}`;

export function renderWorkflowStatus(status: WorkflowStatus, paint: Paint): string {
  if (status.state === 'none') return NO_RUN_MESSAGE;
  const { workflow, branch, modifiers, steps, reopened, missing, next } = status;
  const position = steps.findIndex(({ state }) => state === 'current');
  const current = steps[position];
  const progress = current ? `at step ${current.id} (${position + 1} of ${steps.length})` : paint('good', 'finished');
  const labelOf = ({ id, task }: (typeof steps)[number]) => (task ? `${task} ${id}` : id);
  const width = Math.max(...steps.map((step) => labelOf(step).length));
  const lines = [
    `Workflow ${workflow} is ${progress}${branch ? `, on branch ${branch}` : ''}${modifiers.length ? `, with ${modifiers.join(', ')}` : ''}.`,
    ...steps.map((step) => {
      const [style, mark] = MARKS[step.state];
      return `  ${paint(style, mark)} ${labelOf(step).padEnd(width)}  ${step.name === step.id ? '' : step.name}`.trimEnd();
    }),
  ];
  if (!current) return lines.join('\n');
  if (current.description) lines.push('', current.description.trim());
  if (reopened) lines.push('', sentBack(reopened));
  lines.push('', ...missing.map((problem) => renderProblem(problem, paint)));
  lines.push(missing.length > 0 ? `Then ${next}` : `Nothing is missing. ${paint('bold', 'Next:')} ${next}`);
  return lines.join('\n');
}

export function renderWorkflowList(listings: WorkflowListItem[]): string {
  const summary = ({ errors, description, steps }: WorkflowListItem) =>
    errors.length > 0 ? `Cannot be used: ${errors[0]}` : (description?.trim().split('\n')[0] ?? steps.join(' → '));
  return formatColumns(listings.map((item) => [item.name, item.origin, summary(item)]));
}

const LEAD_INS = { agent: 'Dispatch each agent with the above, then', work: 'Do that, then' };

export function renderNextStep(next: NextInstruction, paint = plain): string {
  if (next.state === 'none') return NO_RUN_MESSAGE;
  if (next.state === 'finished')
    return [`Workflow ${next.workflow} is ${paint('good', 'finished')}.`, ...next.results].join('\n');
  const { state, step, name, description, task, modifiers, agents, inputs, spec, reopened, written, missing } = next;
  const { answered, remarks } = next;
  const canProceed = state === 'agent' || state === 'work' || state === 'engine';
  const rows: [string, string | undefined][] = [
    ['Written', written?.join(', ')],
    [canProceed ? 'Step' : 'Next step', name === step ? step : `${step}: ${name}`],
    ['Task', task && `${task.id} ${terminalSafe(task.title)}`],
    ['Modifiers', modifiers.join(', ')],
    ['Spec', spec],
    ...(canProceed ? agents : []).flatMap(({ name: agent, model, output, schema }): [string, string | undefined][] => [
      ['Agent', model ? `${agent}, model ${model}` : agent],
      ['  writes', output && `${output}, matching ${schema}`],
    ]),
    ['Inputs', canProceed ? sample(inputs, 40) : undefined],
  ];
  return [
    formatColumns(rows.filter((row): row is [string, string] => Boolean(row[1]))),
    ...(description ? [description.trim()] : []),
    ...(canProceed ? remarks : []).map((remark) => `The person said earlier: ${remark}`),
    ...(answered ? [answered] : []),
    ...(reopened && state !== 'halted' ? [sentBack(reopened)] : []),
    ...missing.map((problem) => `${canProceed ? 'Missing: ' : ''}${renderProblem(problem, paint)}`),
    ...(canProceed ? [`${state === 'engine' ? paint('bold', 'Next:') : LEAD_INS[state]} ${next.next}`] : []),
  ].join('\n');
}

export const renderWorkflowValidation = (results: WorkflowValidation[], paint: Paint): string =>
  results.flatMap(({ file, valid, errors }) => (valid ? [`${file} is ${paint('good', 'valid')}.`] : errors)).join('\n');
