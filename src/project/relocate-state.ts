// Moves stored state to the folder that it belongs to, and records whose it is.
import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../shared/files.ts';
import { isSameInode, readFolderIdentity, writeIdentityMarker } from './folder-identity.ts';
import { findWorktree } from './repo/find-worktree.ts';
import { worktreeRoots } from './repo/worktree-roots.ts';
import {
  gitLocations,
  hasStoredFiles,
  needsLocationMigration,
  recordMatchesFolder,
  type StateLocation,
} from './state-location.ts';
import type { FolderIdentity, LocationRecord } from './store/location-records.ts';
import { rekey, storedKeys } from './store/rekey.ts';
import type { Store } from './store/store.ts';

/** What stands at a key now. */
function placeAt(key: string): StateLocation {
  const location = findWorktree(key);
  const found = location && gitLocations(location).find((place) => place.key === key);
  // A git folder may lie apart from every worktree, as a submodule's does.
  const isGitFolder = ['HEAD', 'objects'].every((name) => statOf(join(key, name)));
  return found ?? { key, kind: isGitFolder ? 'repository' : 'folder', dir: key };
}

/** Whether the folder at a record's own key is the one that it was made for, or that folder restored from a backup. */
function isOwner({ kind, identity, since }: LocationRecord, place: StateLocation): boolean {
  // `git init` in a plain folder goes on with its run.
  const now = readFolderIdentity(kind === 'folder' ? place.key : place.dir);
  if (!now) return false;
  // It was missing, as on a disk that was not mounted, unless it was made since.
  if (!identity) return (now.born ?? 0) < since;
  if (isSameInode(identity, now)) return true;
  if (identity.token) return identity.token === now.token;
  return !(identity.born && now.born) && identity.inode === now.inode;
}

/** Within one file system a move keeps the inode, so there a marker on another inode shows a copy. */
function hasMovedTo(record: LocationRecord, now: FolderIdentity): boolean {
  const { identity, key } = record;
  if (!identity || isOwner(record, placeAt(key))) return false;
  const isPossible = identity.device !== now.device || identity.inode === now.inode;
  return isSameInode(identity, now) || (isPossible && now.token !== undefined && identity.token === now.token);
}

/** A marker that another folder's record holds came with a copy, as `cp -a` makes, and is replaced. */
async function record(store: Store, { key, kind, dir }: StateLocation, isOriginal: boolean): Promise<void> {
  const now = readFolderIdentity(dir);
  if (now && kind !== 'folder') {
    const isOthers = ({ identity }: LocationRecord) => identity?.token === now.token && identity?.inode !== now.inode;
    if (!now.token || (!isOriginal && store.locations.findByIdentity(kind, now).some(isOthers)))
      writeIdentityMarker(dir, randomUUID());
  }
  await store.locations.write({ key, kind, identity: readFolderIdentity(dir), since: Date.now() });
}

/** Its folder may only have moved, so its state waits under a key where no folder is, until that is seen or retention ends. */
async function setAside(store: Store, earlier: LocationRecord): Promise<void> {
  const key = `${earlier.key} (replaced ${earlier.since})`;
  await rekey(store, earlier.key, key);
  await store.locations.write({ ...earlier, key });
  store.locations.remove(earlier.key);
}

/** A copy is recorded as it is first seen, so that it cannot be taken for its original later. */
const isCopy = (store: Store, { kind }: StateLocation, now: FolderIdentity): boolean =>
  store.locations.findByIdentity(kind, now).some(({ identity }) => identity && !isSameInode(identity, now));

/** Resolves to whether the folder has come from another path. */
async function settle(store: Store, place: StateLocation, keeps: boolean): Promise<boolean> {
  const { key, kind, dir } = place;
  const now = readFolderIdentity(dir);
  const known = store.locations.get(key);
  if (!now || (known && recordMatchesFolder(known, place, now))) return false;
  if (known && isOwner(known, place)) {
    await record(store, place, true);
    return false;
  }
  if (known) await setAside(store, known);
  const earlier = store.locations.findByIdentity(kind, now).find((candidate) => hasMovedTo(candidate, now));
  if (earlier) {
    await rekey(store, earlier.key, key);
    await record(store, place, true);
    store.locations.remove(earlier.key);
  } else if (keeps || hasStoredFiles(store, key) || isCopy(store, place, now)) {
    await record(store, place, false);
  }
  return earlier !== undefined;
}

/** Takes what is at each key now for the folder that an earlier strut stored its state for. */
async function migrate(store: Store): Promise<void> {
  for (const key of await storedKeys(store)) await record(store, placeAt(key), false);
  mkdirSync(store.locations.dir, { recursive: true });
}

/** With `keeps`, the places are recorded even if no state of theirs is found. */
export function relocateState(store: Store, places: StateLocation[], keeps: boolean): Promise<void> {
  return store.runs.withLock(store.locations.dir, async () => {
    if (needsLocationMigration(store)) await migrate(store);
    for (const place of places) {
      const hasMoved = await settle(store, place, keeps);
      if (!hasMoved || place.kind !== 'repository') continue;
      // Retention would take the state of its other worktrees for that of removed ones.
      for (const root of worktreeRoots(place.key)) await settle(store, placeAt(root), false);
    }
  });
}
