import { messageOf } from '../base/errors.ts';
import { Backlog } from '../claims/backlog.ts';
import { type BoardRow, boardOf } from '../claims/board.ts';
import { commandClaimant } from '../claims/claimant.ts';
import { repositoryOf } from '../claims/desk.ts';
import type { Project } from '../project/project.ts';

const MAX_BOARDS = 6;
const MAX_CARDS = 40;

const COLUMNS = { free: ['free'], waiting: ['waiting'], active: ['held', 'started'], done: ['done'] };

export interface Column {
  name: keyof typeof COLUMNS;
  count: number;
  cards: BoardRow[];
}

export type BoardView = { project: string } & ({ list: string; total: number; columns: Column[] } | { fault: string });

async function viewOf(project: Project, backlog: Backlog): Promise<BoardView> {
  const { list, tasks } = await boardOf(project, commandClaimant(project.workspace.caller.env, {}), backlog);
  const columns = Object.entries(COLUMNS).map(([name, states]) => {
    const rows = tasks.filter(({ state }) => states.includes(state));
    const cards = name === 'done' ? rows.slice(-MAX_CARDS).reverse() : rows.slice(0, MAX_CARDS);
    return {
      name: name as Column['name'],
      count: rows.length,
      cards: cards.map((card) => ({ ...card, waitsFor: card.waitsFor?.slice(0, MAX_CARDS) })),
    };
  });
  return { project: project.root, list, total: tasks.length, columns };
}

/** Each task list as it is now. Worktrees that work from one list share a board. */
export async function boardsOf(projects: Project[]): Promise<BoardView[]> {
  const boards = new Map<string, BoardView>();
  for (const project of projects) {
    if (boards.size === MAX_BOARDS) break;
    try {
      const backlog = await Backlog.read(project);
      const key = `${repositoryOf(project)}\n${backlog?.list}`;
      if (backlog && !boards.has(key)) boards.set(key, await viewOf(project, backlog));
    } catch (error) {
      boards.set(project.root, { project: project.root, fault: messageOf(error) });
    }
  }
  return [...boards.values()];
}
