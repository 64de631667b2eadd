import { formatColumns, formatDuration, sample, terminalSafe } from '../../shared/text.ts';
import type { ClaimStats } from '../../workflow/claims/stats.ts';
import type { TaskBoard, TaskBoardRow } from '../../workflow/claims/task-board.ts';

const STATES = ['held', 'started', 'free', 'waiting', 'done'] as const;
const ROWS_PER_STATE = 15;
const TITLE_WIDTH = 50;

function noteOn({ holder, mine, idleMs, waitsFor, doneIn }: TaskBoardRow): string {
  if (holder) return `${mine ? 'you' : holder}${idleMs === undefined ? '' : `, active ${formatDuration(idleMs)} ago`}`;
  if (waitsFor) return `needs ${sample(waitsFor)}`;
  return doneIn ? `in ${doneIn}, not merged` : '';
}

const shortened = (title: string) => (title.length > TITLE_WIDTH ? `${title.slice(0, TITLE_WIDTH - 1)}…` : title);

export function renderBoard({ list, tasks }: TaskBoard): string {
  const groups = STATES.map((state) => ({ state, rows: tasks.filter((row) => row.state === state) })).filter(
    ({ rows }) => rows.length,
  );
  const table = groups.flatMap(({ state, rows }) => {
    const shown = state === 'held' ? rows : rows.slice(0, ROWS_PER_STATE);
    const rest = rows.length > shown.length ? [[state, '…', `and ${rows.length - shown.length} more`]] : [];
    return [
      ...shown.map((row) => [state, row.task, shortened(terminalSafe(row.title)), terminalSafe(noteOn(row))]),
      ...rest,
    ];
  });
  return [
    `${list}: ${groups.map(({ state, rows }) => `${rows.length} ${state}`).join(', ')}`,
    '',
    formatColumns(table),
  ].join('\n');
}

export function renderTaskStats({
  contention: { granted, refused, takenOver, rate },
  tasks,
  sessions,
}: ClaimStats): string {
  return [
    `Contention: ${refused} of ${granted + refused} requests found the task held (${Math.round(rate * 100)}%); ${takenOver} taken over.`,
    formatColumns([
      ['Task', 'List', 'Time held', 'Claims', 'Refused', 'Done'],
      ...tasks.map((it) => [
        it.task,
        it.list,
        formatDuration(it.heldMs),
        it.claims,
        it.refused,
        it.done ? 'yes' : 'no',
      ]),
    ]),
    formatColumns([
      ['Session', 'Claims', 'Done', 'Refused', 'Writes', 'Last active'],
      ...sessions.map((it) => [terminalSafe(it.session), it.claims, it.done, it.refused, it.writes, it.lastActive]),
    ]),
  ].join('\n\n');
}
