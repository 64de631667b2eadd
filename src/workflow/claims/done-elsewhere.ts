import { join } from 'node:path';
import { parseTaskList } from '../../project/repo/tasks/task-list.ts';
import type { Worktree } from '../../project/repo/worktree.ts';
import { worktreeRoots } from '../../project/repo/worktree-roots.ts';
import { BadInput } from '../../shared/errors.ts';
import { readText } from '../../shared/files.ts';
import { getOrCompute } from '../../shared/lazy.ts';

/** The newest ones. A branch older than all of these is no longer being worked on. */
const MAX_BRANCHES = 200;

interface Version {
  place: string;
  text: string | undefined;
  /** What it was changed from. A tick that is there too is not this version's doing. */
  origin(): Promise<string | undefined>;
}

/** The list as each unmerged branch holds it, here and on the remotes. */
async function onBranches(worktree: Worktree, path: string): Promise<Version[]> {
  const [{ commit: head }, refs] = await Promise.all([worktree.head(), worktree.refs()]);
  if (!head || [...refs.values()].every(({ commit }) => commit === head)) return [];
  const query = [
    '--format=%(objectname) %(refname:short)',
    `--no-merged=${head}`,
    '--sort=-committerdate',
    `--count=${MAX_BRANCHES}`,
  ];
  const lines = await worktree.git.text(['for-each-ref', ...query, 'refs/heads', 'refs/remotes']);
  return Promise.all(
    [...lines.matchAll(/^(\S+) (.+)$/gm)].map(async ([, commit = '', name]) => ({
      place: `branch ${name}`,
      text: await worktree.textAt(commit, path),
      async origin() {
        const base = await worktree.mergeBase(commit, [head]);
        return base && worktree.textAt(base, path);
      },
    })),
  );
}

/** The list as it lies in each other worktree. */
function inWorktrees(
  { commonDir, root }: Worktree,
  path: string,
  worktreeAt: (path: string) => Worktree | undefined,
): Version[] {
  return worktreeRoots(commonDir).flatMap((place) => {
    const other = place === root ? undefined : worktreeAt(place);
    if (!other) return [];
    const origin = async () => other.textAt((await other.head()).commit ?? '', path);
    return [{ place: other.root, text: readText(join(other.root, path)), origin }];
  });
}

/** Of the tasks that are open here, those that were ticked on a branch or in a worktree that has not been merged. */
export async function findDoneElsewhere(
  worktree: Worktree,
  path: string,
  open: ReadonlySet<string>,
  worktreeAt: (path: string) => Worktree | undefined,
): Promise<Map<string, string>> {
  const parsed = new Map<string, Set<string>>([[readText(join(worktree.root, path)) ?? '', new Set()]]);
  const ticksIn = (text = '') =>
    getOrCompute(parsed, text, () => new Set(tickedIds(text).filter((id) => open.has(id))));
  const places = new Map<string, string>();
  const versions = [...inWorktrees(worktree, path, worktreeAt), ...(await onBranches(worktree, path))];
  for (const { place, text, origin } of versions) {
    const fresh = [...ticksIn(text)].filter((id) => !places.has(id));
    const old = fresh.length ? ticksIn(await origin()) : undefined;
    for (const id of fresh) if (!old?.has(id)) places.set(id, place);
  }
  return places;
}

function tickedIds(text: string): string[] {
  try {
    return parseTaskList(text).flatMap(({ id, state }) => (state === 'done' ? [id] : []));
  } catch (error) {
    // A fault in another branch's copy is reported to whoever works there.
    if (error instanceof BadInput) return [];
    throw error;
  }
}
