// A branch that was fetched holds other people's commits. A small fix on top of them is still small.
import { splitLines } from '../../shared/text.ts';
import { type Checkout, perCheckout } from './checkout.ts';

/** The newest commit of the branch that someone else wrote and a remote has. */
const takenOverAt = perCheckout(async (checkout): Promise<string | undefined> => {
  const { worktree } = checkout;
  const { git } = worktree;
  const [base, { commit }, config] = await Promise.all([checkout.base(), checkout.head(), worktree.config()]);
  const email = (git.env.GIT_AUTHOR_EMAIL ?? config.get('user.email'))?.toLowerCase();
  if (!email || !base || !commit || base === commit || worktree.range) return undefined;
  const line = ['--first-parent', commit, `^${base}`];
  const [listed, unpushed] = await Promise.all([
    git.text(['log', '--no-show-signature', '--format=%H %ae', ...line, '--']),
    git.text(['rev-list', ...line, '--not', '--remotes', '--']),
  ]);
  const commits = splitLines(listed.toLowerCase()).map((row) => row.split(' '));
  return commits.find(([id = '', author]) => author !== email && !unpushed.includes(id))?.[0];
});

/** A file as other people's commits on the branch left it, or undefined if there are none. `text` is undefined if it was absent. */
export async function othersText(checkout: Checkout, path: string): Promise<{ text: string | undefined } | undefined> {
  const commit = await takenOverAt(checkout);
  return commit ? { text: await checkout.worktree.textAt(commit, path) } : undefined;
}
