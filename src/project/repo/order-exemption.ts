// Where the gates that keep work in order have nothing to hold on to.
import { homeDir } from '../../shared/caller.ts';
import { resolveRealPath } from '../../shared/files.ts';
import { POLICY_FILE_NAMES } from '../policy/load.ts';
import { protectedRefs } from './branch.ts';
import { type Checkout, perCheckout } from './checkout.ts';
import { holdsDotfiles, marksProject } from './project-markers.ts';
import { pathsOfChanges } from './reflog.ts';

export type OrderExemption = 'before the first commit' | 'with no manifest, test, spec or policy';

/** Why the order gates do not apply to this repository. Undefined where they do. */
export const orderExemption = perCheckout(async (checkout): Promise<OrderExemption | undefined> => {
  const { commit } = await checkout.head();
  // An orphan branch has no commit either, but its repository has.
  if (!commit && !(await checkout.worktree.refs()).size) return 'before the first commit';
  return (await isProject(checkout, commit)) ? undefined : 'with no manifest, test, spec or policy';
});

/** Looks at the commits as well as the disk, so that deleting a manifest switches nothing off. The cheapest look is first. */
async function isProject(checkout: Checkout, head: string | undefined): Promise<boolean> {
  const { worktree, classOf } = checkout;
  // In a repository of the home folder, what git does not track is everything else that the person has.
  const isHome = worktree.root === resolveRealPath(homeDir(worktree.git.env));
  const top = (await worktree.list('')).filter((name) => !isHome || POLICY_FILE_NAMES.includes(name));
  if (marksProject(top, classOf, false)) return true;

  const tips = new Set([...(head ? [head] : []), ...(await protectedRefs(checkout)).map(({ commit }) => commit)]);
  let amongDotfiles = isHome;
  for (const tip of tips) {
    const found = await inspectCommit(checkout, tip);
    if (found.isProject) return true;
    amongDotfiles ||= found.amongDotfiles;
  }
  const uncommitted = (await worktree.status()).filter(({ untracked }) => !(isHome && untracked));
  return marksProject(pathsOfChanges(uncommitted), classOf, amongDotfiles);
}

/** A commit's files, with those that were lately deleted on the way to it by commits that no remote has. */
function inspectCommit({ worktree, classOf, policy }: Checkout, commit: string) {
  return worktree.cached(`project markers ${commit} ${JSON.stringify(policy.files)}`, async () => {
    const deletions = ['log', '-z', '--format=', '--name-only', '--no-renames', '--diff-filter=D', '--since=30.days'];
    const lists = await Promise.all([
      worktree.git.fields(['ls-tree', '-r', '-z', '--name-only', commit]),
      worktree.git.fields([...deletions, '--no-show-signature', commit, '--not', '--remotes', '--']),
    ]);
    const paths = lists.flat();
    const amongDotfiles = holdsDotfiles(paths);
    return { amongDotfiles, isProject: marksProject(paths, classOf, amongDotfiles) };
  });
}
