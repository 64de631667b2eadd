import type { Checkout } from './checkout.ts';

/**
 * Whether all that the branch has done to this file, if its text were `text`, is what git made by reverting a commit, or by
 * cherry-picking one from a protected branch. `text` is undefined for a file that is deleted.
 */
export async function isReplayed(_checkout: Checkout, _path: string, _text: string | undefined): Promise<boolean> {
  return false;
}
