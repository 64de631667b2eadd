import { extname } from 'node:path';
import { splitLines } from '../../shared/text.ts';
import { changedFiles, loadFileVersions } from './changed-files.ts';
import { perCheckout } from './checkout.ts';
import { splitInlineTests } from './inline-tests.ts';

/** `outgrown` means that the branch has a light prefix, but changes more source lines than `light_lines` allows. */
export type LightBranchStatus = 'light' | 'outgrown' | 'full';

export const lightBranchStatus = perCheckout(async (checkout): Promise<LightBranchStatus> => {
  const { light } = checkout.policy.branches;
  const name = (await checkout.head()).branch?.toLowerCase();
  if (!light.some((prefix) => name?.startsWith(prefix.toLowerCase()))) return 'full';
  return (await fitsLightSize(checkout)) ? 'light' : 'outgrown';
});

/** Whether the branch changes no more source lines than `light_lines` allows, whatever its name. */
export const fitsLightSize = perCheckout(async (checkout): Promise<boolean> => {
  const { diffArrays } = await import('diff');
  const maybeSource = (await changedFiles(checkout)).filter(
    ({ path }) => checkout.classOf(path, extname(path) ? '' : '#!') === 'source',
  );
  let allowance = checkout.policy.branches.light_lines;
  for (const { path, before, after } of await loadFileVersions(maybeSource)) {
    if (checkout.classOf(path, after || before) !== 'source') continue;
    const code = (text: string) => splitLines(splitInlineTests(path, text).code);
    const hunks = diffArrays(code(before), code(after), { maxEditLength: allowance + 1 });
    if (!hunks) return false;
    for (const { added, removed, count } of hunks) if (added || removed) allowance -= count;
    if (allowance < 0) return false;
  }
  return true;
});
