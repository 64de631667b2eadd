import { extname } from 'node:path';
import { changedFiles, type FileVersions, loadFileVersions } from '../changed-files.ts';
import { perCheckout } from '../checkout.ts';
import { natureOf } from './harmless-change.ts';

/** Both versions of each source file that the branch changes. */
export const changedSource = perCheckout(async (checkout): Promise<FileVersions[]> => {
  const maybeSource = (await changedFiles(checkout)).filter(
    ({ path }) => checkout.classOf(path, extname(path) ? '' : '#!') === 'source',
  );
  const files = await loadFileVersions(maybeSource);
  return files.filter(({ path, before, after }) => checkout.classOf(path, after || before) === 'source');
});

/** Whether the branch's source does anything other than its base's. Comments, layout, types, labels and logging do not count. */
export const branchChangesBehaviour = perCheckout(async (checkout): Promise<boolean> => {
  for (const { path, before, after } of await changedSource(checkout))
    if (!['none', 'logging'].includes((await natureOf(path, before, after)).kind)) return true;
  return false;
});
