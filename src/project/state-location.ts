// Checks, as a project is opened, that what is stored under its path is its own. Usually that takes a few looks at files.
import { join } from 'node:path';
import { ancestors, statOf } from '../shared/files.ts';
import { isSameInode, readFolderIdentity } from './folder-identity.ts';
import type { WorktreeLocation } from './repo/find-worktree.ts';
import type { FolderIdentity, LocationKind, LocationRecord } from './store/location-records.ts';
import { projectStateFolder } from './store/state-folders.ts';
import type { Store } from './store/store.ts';
import { databasePath } from './store/store-errors.ts';

/** A key of stored state, and the folder whose identity it goes by. */
export interface StateLocation {
  key: string;
  kind: LocationKind;
  dir: string;
}

export const folderLocation = (dir: string): StateLocation => ({ key: dir, kind: 'folder', dir });

/** A bare repository's root may be its git folder, and is then one key. */
export const gitLocations = ({ root, gitDir, commonDir }: WorktreeLocation): StateLocation[] => [
  { key: commonDir, kind: 'repository', dir: commonDir },
  ...(root === commonDir ? [] : [{ key: root, kind: 'worktree', dir: gitDir } as const]),
];

/** Any folder above a plain one may hold its run or its grants. A worktree that awaits `git worktree repair` is left. */
export const ancestorFolderLocations = (path: string): StateLocation[] =>
  [...ancestors(path)].filter((dir) => !statOf(join(dir, '.git'))).map(folderLocation);

/** Whether the record describes the folder exactly as it is now. */
export function recordMatchesFolder(
  { kind, identity }: LocationRecord,
  place: StateLocation,
  now: FolderIdentity,
): boolean {
  const isSame = identity && (isSameInode(identity, now) || (!now.born && identity.inode === now.inode));
  return Boolean(isSame && kind === place.kind && identity.token === now.token && identity.device === now.device);
}

export const hasStoredFiles = (store: Store, key: string): boolean =>
  store.runs.hasActive(key) || statOf(projectStateFolder(store.dir, 'grants', key)) !== undefined;

function isInOrder(store: Store, place: StateLocation): boolean {
  const now = readFolderIdentity(place.dir);
  if (!now) return true;
  const record = store.locations.get(place.key);
  if (record) return recordMatchesFolder(record, place, now);
  return !store.locations.findByIdentity(place.kind, now).length && !hasStoredFiles(store, place.key);
}

/** What an earlier strut stored has no records yet. */
export const needsLocationMigration = (store: Store): boolean =>
  !statOf(store.locations.dir) && statOf(databasePath(store.dir)) !== undefined;

/** A store that cannot be changed must not keep a project from opening. Whatever writes to it next reports the cause. */
async function update(store: Store, places: StateLocation[], keeps: boolean): Promise<void> {
  await (await import('./relocate-state.ts')).relocateState(store, places, keeps).catch(() => {});
}

/** Sets aside what an earlier folder left under this key, and fetches what this folder stored under another. */
export async function relocateStateIfMoved(store: Store, place: StateLocation): Promise<void> {
  if (needsLocationMigration(store) || !isInOrder(store, place)) await update(store, [place], false);
}

/** Records which folders these keys mean, now that they have state. */
export async function recordLocations(store: Store, places: StateLocation[]): Promise<void> {
  if (!places.every(({ key }) => store.locations.get(key))) await update(store, places, true);
}
