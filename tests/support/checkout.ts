import type { Checkout } from '../../src/project/repo/checkout.ts';
import { Workspace } from '../../src/project/workspace.ts';
import { bareEnv } from './environment.ts';
import type { Repo } from './repo.ts';
import { scratchDir } from './scratch.ts';

/** The repository as the gates would see it now. */
export async function checkoutOf({ dir }: Repo): Promise<Checkout> {
  const workspace = new Workspace({ cwd: dir, env: bareEnv(scratchDir()) });
  return (await workspace.currentProject().finally(() => workspace.store.close())).requireCheckout();
}
