import { formatDuration, sample } from '../../../shared/text.ts';
import type { TaskBoardRow } from '../../../workflow/claims/task-board.ts';
import type { BoardColumn, BoardView } from '../boards.ts';
import { emptyState, htmlList, htmlSection, legendItem, metaLine } from './components.ts';
import { formatCount, type ProjectLabeler, percent } from './format.ts';
import { html } from './html.ts';

const COLUMNS: Record<BoardColumn['name'], [kind: string, title: string]> = {
  free: ['plain', 'Free'],
  waiting: ['warn', 'Waiting'],
  active: ['info', 'In progress'],
  done: ['good', 'Done'],
};

function card({ task, title, holder, idleMs, waitsFor, doneIn }: TaskBoardRow) {
  const about = [
    holder,
    idleMs !== undefined && `active ${formatDuration(idleMs)} ago`,
    waitsFor && `needs ${sample(waitsFor)}`,
    doneIn && `in ${doneIn}, not merged`,
  ];
  return html`<code>${task}</code> ${title}${about.some(Boolean) && metaLine(...about)}`;
}

function column({ name, count, cards }: BoardColumn) {
  const [kind, title] = COLUMNS[name];
  return html`<div class="column" data-column="${name}"><h4>${legendItem(kind, title)}<span>${formatCount(count)}</span></h4>
    ${count ? htmlList('tasks', cards.map(card), count) : html`<p class="note">None</p>`}</div>`;
}

function board(view: BoardView, projectLabel: ProjectLabeler) {
  const where = projectLabel(view.project);
  if ('fault' in view) return emptyState(html`The tasks${where && ` of ${where}`} cannot be shown. ${view.fault}`);
  const { total, columns } = view;
  let offset = 0;
  const bars = columns.toReversed().map(({ name, count }) => {
    offset += count;
    return html`<rect class="${COLUMNS[name][0]}" x="${percent(offset - count, total)}" width="${percent(count, total)}" height="100%" rx="2"></rect>`;
  });
  const done = `${formatCount(columns.at(-1)?.count ?? 0)} of ${formatCount(total)} done`;
  return html`<div class="card"><div class="title"><h3>${view.list}</h3>${metaLine(where, done)}</div>
    <svg class="strip" aria-hidden="true">${bars}</svg><div class="board">${columns.map(column)}</div></div>`;
}

export function boardsSection(boards: BoardView[], projectLabel: ProjectLabeler) {
  const none = html`There is no task list. Write tasks as checkboxes in <code>TODO.md</code>, or in a spec's <code>tasks.md</code>.`;
  const body = boards.length ? boards.map((view) => board(view, projectLabel)) : emptyState(none);
  return htmlSection('tasks', 'Task board', 'As it stands now, with the sessions that hold tasks.', body);
}
