import { realpathSync } from 'node:fs';
import { strutDir } from '../../../src/shared/caller.ts';
import { scene } from '../../support/scene.ts';
import { emptyStore } from '../../support/stores.ts';

/** A project whose log has one refusal for each summary, then an entry of another project. */
export async function logged(...summaries: string[]) {
  const shop = scene('ready');
  const store = emptyStore(strutDir({ HOME: shop.home }));
  const project = realpathSync(shop.dir);
  const refusal = (summary: string) => ({ kind: 'hook', decision: 'deny', gates: ['branch'], project, summary });
  await store.audit(...summaries.map(refusal), { kind: 'workflow', project: '/srv/blog', summary: 'elsewhere' });
  store.close();
  return { shop, store, refusal };
}
