import { formatColumns, formatDuration, sample, terminalSafe } from '../../shared/text.ts';
import type { ClaimStats } from '../../workflow/claims/stats.ts';
import type { TaskBoard, TaskBoardRow } from '../../workflow/claims/task-board.ts';
import { truncate } from './frame/truncate.ts';

const STATES = ['held', 'started', 'free', 'waiting', 'done'] as const;
const ROWS_PER_STATE = 15;
const TITLE_WIDTH = 50;

function noteOn({ holder, mine, idleMs, waitsFor, doneIn }: TaskBoardRow): string {
  if (holder) return `${mine ? 'you' : holder}${idleMs === undefined ? '' : `, active ${formatDuration(idleMs)} ago`}`;
  if (waitsFor) return `needs ${sample(waitsFor)}`;
  return doneIn ? `in ${doneIn}, not merged` : '';
}

const titleOf = ({ title }: TaskBoardRow) => truncate(terminalSafe(title), TITLE_WIDTH, TITLE_WIDTH - 1);

export function renderBoard({ list, tasks }: TaskBoard): string {
  const counts: string[] = [];
  const table: string[][] = [];
  for (const state of STATES) {
    const rows = tasks.filter((row) => row.state === state);
    const shown = state === 'held' ? rows : rows.slice(0, ROWS_PER_STATE);
    if (rows.length) counts.push(`${rows.length} ${state}`);
    table.push(...shown.map((row) => [state, row.task, titleOf(row), terminalSafe(noteOn(row))]));
    if (rows.length > shown.length) table.push([state, '…', `and ${rows.length - shown.length} more`]);
  }
  return `${list}: ${counts.join(', ')}\n\n${formatColumns(table)}`;
}

function taskStatsRow({ task, list, heldMs, claims, refused, done }: ClaimStats['tasks'][number]) {
  return [task, list, formatDuration(heldMs), claims, refused, done ? 'yes' : 'no'];
}

export function renderTaskStats({ contention, tasks, sessions }: ClaimStats): string {
  const { granted, refused, takenOver, rate } = contention;
  return [
    `Contention: ${refused} of ${granted + refused} requests found the task held (${Math.round(rate * 100)}%); ${takenOver} taken over.`,
    formatColumns([['Task', 'List', 'Time held', 'Claims', 'Refused', 'Done'], ...tasks.map(taskStatsRow)]),
    formatColumns([
      ['Session', 'Claims', 'Done', 'Refused', 'Writes', 'Last active'],
      ...sessions.map((it) => [terminalSafe(it.session), it.claims, it.done, it.refused, it.writes, it.lastActive]),
    ]),
  ].join('\n\n');
}
