import { changedFiles } from '../changed-files.ts';
import { perCheckout } from '../checkout.ts';

/** Whether the branch's source does anything other than its base's. Comments, layout, types and labels do not count. */
export const branchChangesBehaviour = perCheckout(
  async (checkout): Promise<boolean> =>
    (await changedFiles(checkout)).some(({ path }) => checkout.classOf(path) === 'source'),
);
