import { splitLines } from '../../shared/text.ts';
import { changedSource } from './behaviour/branch-behaviour.ts';
import { isExemptFile, keepsBehaviour, ownChange } from './behaviour/harmless-change.ts';
import { equalButForNewNames } from './behaviour/renames.ts';
import type { FileVersions } from './changed-files.ts';
import { type Checkout, perCheckout } from './checkout.ts';
import { splitInlineTests } from './inline-tests.ts';
import { othersText } from './others-work.ts';

/** `outgrown` means that the branch has a light prefix, but changes more source lines than `light_lines` allows. */
export type LightBranchStatus = 'light' | 'outgrown' | 'full';

export const isRefactoringBranch = (branch: string | undefined): boolean => /^refactor\//i.test(branch ?? '');

export const lightBranchStatus = perCheckout(async (checkout): Promise<LightBranchStatus> => {
  const { light } = checkout.policy.branches;
  const name = (await checkout.head()).branch?.toLowerCase();
  if (!light.some((prefix) => name?.startsWith(prefix.toLowerCase()))) return 'full';
  return (await fitsLightSize(checkout)) ? 'light' : 'outgrown';
});

/** The lines added and deleted, or any number above `limit` if there are more. */
async function countLines(
  { path, before, after }: FileVersions,
  limit: number,
  comparator?: (a: string, b: string) => boolean,
) {
  const { diffArrays } = await import('diff');
  const code = (text: string) => splitLines(splitInlineTests(path, text).code);
  const hunks = diffArrays(code(before), code(after), { maxEditLength: limit + 1, comparator });
  return hunks ? hunks.reduce((sum, { added, removed, count }) => sum + (added || removed ? count : 0), 0) : limit + 1;
}

async function fits(
  files: FileVersions[],
  limit: number,
  count: (file: FileVersions, limit: number) => Promise<number>,
) {
  let allowance = limit;
  for (const file of files) {
    allowance -= await count(file, allowance);
    if (allowance < 0) return false;
  }
  return true;
}

/** Counts only the lines that are the branch's own change of behaviour. That takes a parser, so it is the second try. */
async function fitsWithoutHarmless(checkout: Checkout, files: FileVersions[], limit: number): Promise<boolean> {
  const comparator = isRefactoringBranch((await checkout.head()).branch) ? equalButForNewNames(files) : undefined;
  return fits(files, limit, async (file, allowance) => {
    if (await isExemptFile(checkout, file.path)) return 0;
    const others = await othersText(checkout, file.path);
    const own = others ? { ...file, before: others.text ?? '' } : await ownChange(checkout, file);
    const lines = await countLines(own, allowance, comparator);
    return lines && !(await keepsBehaviour(checkout, own)) ? lines : 0;
  });
}

/** Whether the branch changes no more source lines than `light_lines` allows, whatever its name. */
export const fitsLightSize = perCheckout(async (checkout): Promise<boolean> => {
  const [files, limit] = [await changedSource(checkout), checkout.policy.branches.light_lines];
  return (await fits(files, limit, countLines)) || fitsWithoutHarmless(checkout, files, limit);
});
