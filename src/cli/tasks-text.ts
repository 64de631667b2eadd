import { columns, duration, inert, sample } from '../base/text.ts';
import type { Board, BoardRow } from '../claims/board.ts';
import type { Stats } from '../claims/stats.ts';

const STATES = ['held', 'started', 'free', 'waiting', 'done'] as const;
const ROWS_PER_STATE = 15;
const TITLE_WIDTH = 50;

function noteOn({ holder, mine, idleMs, waitsFor, doneIn }: BoardRow): string {
  if (holder) return `${mine ? 'you' : holder}${idleMs === undefined ? '' : `, active ${duration(idleMs)} ago`}`;
  if (waitsFor) return `needs ${sample(waitsFor)}`;
  return doneIn ? `in ${doneIn}, not merged` : '';
}

const shortened = (title: string) => (title.length > TITLE_WIDTH ? `${title.slice(0, TITLE_WIDTH - 1)}…` : title);

export function renderBoard({ list, tasks }: Board): string {
  const groups = STATES.map((state) => ({ state, rows: tasks.filter((row) => row.state === state) })).filter(
    ({ rows }) => rows.length,
  );
  const table = groups.flatMap(({ state, rows }) => {
    const shown = state === 'held' ? rows : rows.slice(0, ROWS_PER_STATE);
    const rest = rows.length > shown.length ? [[state, '…', `and ${rows.length - shown.length} more`]] : [];
    return [...shown.map((row) => [state, row.task, shortened(inert(row.title)), inert(noteOn(row))]), ...rest];
  });
  return [`${list}: ${groups.map(({ state, rows }) => `${rows.length} ${state}`).join(', ')}`, '', columns(table)].join(
    '\n',
  );
}

export function renderStats({ contention: { granted, refused, takenOver, rate }, tasks, sessions }: Stats): string {
  return [
    `Contention: ${refused} of ${granted + refused} requests found the task held (${Math.round(rate * 100)}%); ${takenOver} taken over.`,
    columns([
      ['Task', 'List', 'Time held', 'Claims', 'Refused', 'Done'],
      ...tasks.map((it) => [it.task, it.list, duration(it.heldMs), it.claims, it.refused, it.done ? 'yes' : 'no']),
    ]),
    columns([
      ['Session', 'Claims', 'Done', 'Refused', 'Writes', 'Last active'],
      ...sessions.map((it) => [inert(it.session), it.claims, it.done, it.refused, it.writes, it.lastActive]),
    ]),
  ].join('\n\n');
}
