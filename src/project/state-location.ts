// Checks, when a project is opened, that the state stored under its path is its own. This usually takes only a few file reads.

import { readFolderIdentity } from './folder-identity.ts';
import { hasStoredFiles, needsLocationMigration, recordMatchesFolder, type StateLocation } from './state-keys.ts';
import type { Store } from './store/store.ts';

function isUpToDate(store: Store, location: StateLocation): boolean {
  const now = readFolderIdentity(location.dir);
  if (!now) return true;
  const record = store.locations.get(location.key);
  if (record) return recordMatchesFolder(record, location, now);
  return !store.locations.findByIdentity(location.kind, now).length && !hasStoredFiles(store, location.key);
}

/** Errors are ignored, as a read-only store must not keep a project from opening. The next write reports the cause. */
async function update(store: Store, locations: StateLocation[], alwaysRecord: boolean): Promise<void> {
  await (await import('./relocate-state.ts')).relocateState(store, locations, alwaysRecord).catch(() => {});
}

/** Sets aside state that an earlier folder left under this key, and brings over what this folder stored under another key. */
export async function relocateStateIfMoved(store: Store, location: StateLocation): Promise<void> {
  if (needsLocationMigration(store) || !isUpToDate(store, location)) await update(store, [location], false);
}

/** Records which folder each key belongs to. Call it when state is stored under them. */
export async function recordLocations(store: Store, locations: StateLocation[]): Promise<void> {
  if (!locations.every(({ key }) => store.locations.get(key))) await update(store, locations, true);
}
