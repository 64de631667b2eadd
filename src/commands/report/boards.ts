import type { Project } from '../../project/project.ts';
import { errorMessage } from '../../shared/errors.ts';
import { Backlog } from '../../workflow/claims/backlog.ts';
import { repositoryKey } from '../../workflow/claims/claim-store.ts';
import { commandClaimant } from '../../workflow/claims/claimant.ts';
import { buildTaskBoard, type TaskBoardRow } from '../../workflow/claims/task-board.ts';

const MAX_BOARDS = 6;
const MAX_CARDS = 40;

const COLUMNS = { free: ['free'], waiting: ['waiting'], active: ['held', 'started'], done: ['done'] };

export interface BoardColumn {
  name: keyof typeof COLUMNS;
  count: number;
  cards: TaskBoardRow[];
}

export type BoardView = { project: string } & (
  | { list: string; total: number; columns: BoardColumn[] }
  | { fault: string }
);

async function buildBoardView(project: Project, backlog: Backlog): Promise<BoardView> {
  const { list, tasks } = await buildTaskBoard(project, commandClaimant(project.caller.env, {}), backlog);
  const columns = Object.entries(COLUMNS).map(([name, states]) => {
    const rows = tasks.filter(({ state }) => states.includes(state));
    const cards = name === 'done' ? rows.slice(-MAX_CARDS).reverse() : rows.slice(0, MAX_CARDS);
    const shown = cards.map((card) => ({ ...card, waitsFor: card.waitsFor?.slice(0, MAX_CARDS) }));
    return { name: name as BoardColumn['name'], count: rows.length, cards: shown };
  });
  return { project: project.root, list, total: tasks.length, columns };
}

/** One board for each task list, as it is now. Worktrees that use the same list share a board. */
export async function buildBoardViews(projects: Project[]): Promise<BoardView[]> {
  const boards = new Map<string, BoardView>();
  for (const project of projects) {
    if (boards.size === MAX_BOARDS) break;
    try {
      const backlog = await Backlog.read(project);
      const key = `${repositoryKey(project)}\n${backlog?.list}`;
      if (backlog && !boards.has(key)) boards.set(key, await buildBoardView(project, backlog));
    } catch (error) {
      boards.set(project.root, { project: project.root, fault: errorMessage(error) });
    }
  }
  return [...boards.values()];
}
