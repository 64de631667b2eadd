import { duration, sample } from '../../base/text.ts';
import type { BoardRow } from '../../claims/board.ts';
import type { BoardView, Column } from '../boards.ts';
import { html } from './html.ts';
import { count, empty, facts, key, list, type Placer, percent, section } from './parts.ts';

const COLUMNS: Record<Column['name'], [kind: string, title: string]> = {
  free: ['plain', 'Free'],
  waiting: ['warn', 'Waiting'],
  active: ['info', 'In progress'],
  done: ['good', 'Done'],
};

function card({ task, title, holder, idleMs, waitsFor, doneIn }: BoardRow) {
  const about = [
    holder,
    idleMs !== undefined && `active ${duration(idleMs)} ago`,
    waitsFor && `needs ${sample(waitsFor)}`,
    doneIn && `in ${doneIn}, not merged`,
  ];
  return html`<code>${task}</code> ${title}${about.some(Boolean) && facts(...about)}`;
}

function column({ name, count: size, cards }: Column) {
  const [kind, title] = COLUMNS[name];
  return html`<div class="column" data-column="${name}"><h4>${key(kind, title)}<span>${count(size)}</span></h4>
    ${size ? list('tasks', cards.map(card), size) : html`<p class="note">None</p>`}</div>`;
}

function board(view: BoardView, place: Placer) {
  const where = place(view.project);
  if ('fault' in view) return empty(html`The tasks${where && ` of ${where}`} cannot be shown. ${view.fault}`);
  const { total, columns } = view;
  let passed = 0;
  const bars = columns.toReversed().map(({ name, count: size }) => {
    passed += size;
    return html`<rect class="${COLUMNS[name][0]}" x="${percent(passed - size, total)}" width="${percent(size, total)}" height="100%" rx="2"></rect>`;
  });
  const done = `${count(columns.at(-1)?.count ?? 0)} of ${count(total)} done`;
  return html`<div class="card"><div class="title"><h3>${view.list}</h3>${facts(where, done)}</div>
    <svg class="strip" aria-hidden="true">${bars}</svg><div class="board">${columns.map(column)}</div></div>`;
}

export const boardsSection = (boards: BoardView[], place: Placer) =>
  section(
    'tasks',
    'Task board',
    'As it stands now, with the sessions that hold tasks.',
    boards.length
      ? boards.map((view) => board(view, place))
      : empty(
          html`There is no task list. Write tasks as checkboxes in <code>TODO.md</code>, or in a spec's <code>tasks.md</code>.`,
        ),
  );
