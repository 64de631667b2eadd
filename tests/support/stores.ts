import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import type { AuditEntry } from '../../src/project/store/audit-record.ts';
import { Store } from '../../src/project/store/store.ts';
import { scratchDir } from './scratch.ts';

export function emptyStore(dir = join(scratchDir(), 'strut')): Store {
  const store = new Store(dir);
  onTestFinished(() => store.close());
  return store;
}

export function removeDatabase(store: Store): void {
  store.close();
  for (const name of readdirSync(store.dir)) if (name.startsWith('strut.db')) rmSync(join(store.dir, name));
}

export function corrupt(store: Store): void {
  removeDatabase(store);
  writeFileSync(join(store.dir, 'strut.db'), 'not a database'.repeat(100));
}

/** Records the entries with the clock set to `time`. */
export async function auditAt(store: Store, time: number, ...entries: AuditEntry[]): Promise<void> {
  vi.useFakeTimers({ toFake: ['Date'], now: time });
  await store.audit(...entries).finally(() => vi.useRealTimers());
}
