/** A task that adds no behaviour says so with a tag in its title, as in `T002 [docs] Describe the option`. */
const TAG = /\s*\[(docs|tests|refactor)\](?!\()/i;

export type TaskKind = 'behaviour' | 'docs' | 'tests' | 'refactor';

export const taskKind = (title: string): TaskKind => (TAG.exec(title)?.[1]?.toLowerCase() as TaskKind) ?? 'behaviour';

export const isTaskOfKind = (task: { title: string } | undefined, kind: TaskKind): boolean =>
  task !== undefined && taskKind(task.title) === kind;

export const withoutTaskKind = (title: string): string => title.replace(TAG, '').trim();
