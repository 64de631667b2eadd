import type { Checkout } from './checkout.ts';

/**
 * A file as the base and the branch's reverts and cherry-picks leave it, or undefined if none of them touched it.
 * `text` is undefined for a file that they delete.
 */
export async function replayedText(
  _checkout: Checkout,
  _path: string,
): Promise<{ text: string | undefined } | undefined> {
  return undefined;
}
