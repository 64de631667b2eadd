import { join } from 'node:path';
import type { Project } from '../../project/project.ts';
import { parseTaskList } from '../../project/repo/tasks/task-list.ts';
import type { Worktree } from '../../project/repo/worktree.ts';
import { worktreeRoots } from '../../project/repo/worktree-roots.ts';
import { BadInput } from '../../shared/errors.ts';
import { readText } from '../../shared/files.ts';
import { getOrCompute } from '../../shared/lazy.ts';

/** Only this many of the most recent branches are read. Older ones are taken to be abandoned. */
const MAX_BRANCHES = 200;

/** The task list as another branch or worktree has it. */
interface ListVersion {
  place: string;
  text: string | undefined;
  /** The text that this version started from. A task that is ticked there too was not finished in this place. */
  baseText(): Promise<string | undefined>;
}

/** The list on each unmerged branch, local or remote. */
async function onBranches(worktree: Worktree, path: string): Promise<ListVersion[]> {
  const [{ commit: head }, refs] = await Promise.all([worktree.head(), worktree.refs()]);
  if (!head || [...refs.values()].every(({ commit }) => commit === head)) return [];
  const newest = [`--no-merged=${head}`, '--sort=-committerdate', `--count=${MAX_BRANCHES}`];
  const format = '--format=%(objectname) %(refname:short)';
  const lines = await worktree.git.text(['for-each-ref', format, ...newest, 'refs/heads', 'refs/remotes']);
  return Promise.all(
    [...lines.matchAll(/^(\S+) (.+)$/gm)].map(async ([, commit = '', name]) => ({
      place: `branch ${name}`,
      text: await worktree.textAt(commit, path),
      async baseText() {
        const base = await worktree.mergeBase(commit, [head]);
        return base && worktree.textAt(base, path);
      },
    })),
  );
}

/** The list in the working files of each other worktree. */
function inWorktrees({ commonDir, root }: Worktree, path: string, workspace: Project['workspace']): ListVersion[] {
  return worktreeRoots(commonDir).flatMap((place) => {
    const other = place === root ? undefined : workspace.worktreeAt(place);
    if (!other) return [];
    const baseText = async () => other.textAt((await other.head()).commit ?? '', path);
    return [{ place: other.root, text: readText(join(other.root, path)), baseText }];
  });
}

/** Maps each `open` task that is ticked in another worktree or on an unmerged branch to the name of that place. */
export async function findDoneElsewhere(
  worktree: Worktree,
  path: string,
  open: ReadonlySet<string>,
  workspace: Project['workspace'],
): Promise<Map<string, string>> {
  const parsed = new Map<string, Set<string>>([[readText(join(worktree.root, path)) ?? '', new Set()]]);
  const ticksIn = (text = '') =>
    getOrCompute(parsed, text, () => new Set(tickedIds(text).filter((id) => open.has(id))));
  const places = new Map<string, string>();
  const versions = [...inWorktrees(worktree, path, workspace), ...(await onBranches(worktree, path))];
  for (const { place, text, baseText } of versions) {
    const fresh = [...ticksIn(text)].filter((id) => !places.has(id));
    const old = fresh.length ? ticksIn(await baseText()) : undefined;
    for (const id of fresh) if (!old?.has(id)) places.set(id, place);
  }
  return places;
}

function tickedIds(text: string): string[] {
  try {
    return parseTaskList(text).flatMap(({ id, state }) => (state === 'done' ? [id] : []));
  } catch (error) {
    // A syntax error in another branch's list is reported to whoever works on that branch.
    if (error instanceof BadInput) return [];
    throw error;
  }
}
