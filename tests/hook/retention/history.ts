import { utimesSync } from 'node:fs';
import { expect } from 'vitest';
import { rotateLog } from '../../../src/project/store/log-files.ts';
import { latestEvents } from '../../../src/project/store/query.ts';
import type { Store } from '../../../src/project/store/store.ts';
import { strutDir } from '../../../src/shared/caller.ts';
import { DAY_MS } from '../../../src/shared/time.ts';
import { type Scene, scene } from '../../support/scene.ts';
import { auditAt, emptyStore } from '../../support/stores.ts';
import type { WorldName } from '../../support/worlds.ts';

export const ago = (days: number) => Date.now() - days * DAY_MS;
export const age = (days: number, ...paths: string[]) => {
  for (const path of paths) utimesSync(path, new Date(ago(days)), new Date(ago(days)));
};
export const rows = async (store: Store, sql: string) => (await store.db()).prepare(sql).pluck().all();
export const kept = async (store: Store) => [
  ...new Set((await latestEvents(store, { kind: 'test' }, 1e6)).map((it) => it.summary)),
];
export const prune = async (shop: Scene, ...args: string[]) => {
  const exit = await shop.person('prune', ...args);
  expect(exit).toMatchObject({ code: 0, stderr: '' });
  return exit.stdout;
};

/** A closed log file for each age in days, and an entry of today in the current one. */
export async function history(ages: number[], world: WorldName = 'no-git', each = 2) {
  const shop = scene(world);
  const store = emptyStore(strutDir({ HOME: shop.home }));
  for (const days of ages) {
    await auditAt(store, ago(days), ...Array(each).fill({ kind: 'test', summary: `${days}` }));
    rotateLog(store.dir);
  }
  await store.audit({ kind: 'test', summary: '0' });
  return { shop, store, dir: store.dir };
}
