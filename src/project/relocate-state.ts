// Moves stored state when its folder has moved, and records which folder each key belongs to.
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
} from './state-keys.ts';
import type { FolderIdentity, LocationRecord } from './store/location-records.ts';
import { rekey, storedKeys } from './store/rekey.ts';
import type { Store } from './store/store.ts';

/** Describes the folder that is at this path now. */
function locationAt(key: string): StateLocation {
  const worktree = findWorktree(key);
  const found = worktree && gitLocations(worktree).find((location) => location.key === key);
  // A git folder may lie apart from every worktree, as a submodule's does.
  const isGitFolder = ['HEAD', 'objects'].every((name) => statOf(join(key, name)));
  return found ?? { key, kind: isGitFolder ? 'repository' : 'folder', dir: key };
}

/** Whether the folder at a record's own key is the one that it was made for, or that folder restored from a backup. */
function isOwner({ kind, identity, since }: LocationRecord, location: StateLocation): boolean {
  // For a plain folder the root is compared, so that its run survives `git init`.
  const now = readFolderIdentity(kind === 'folder' ? location.key : location.dir);
  if (!now) return false;
  // The folder was missing when recorded, as on an unmounted disk. It is the same one unless it was created later.
  if (!identity) return (now.born ?? 0) < since;
  if (isSameInode(identity, now)) return true;
  if (identity.token) return identity.token === now.token;
  return !(identity.born && now.born) && identity.inode === now.inode;
}

/** Within one file system a move keeps the inode, so the same marker on another inode means a copy. */
function hasMovedTo(record: LocationRecord, now: FolderIdentity): boolean {
  const { identity, key } = record;
  if (!identity || isOwner(record, locationAt(key))) return false;
  const isPossible = identity.device !== now.device || identity.inode === now.inode;
  return isSameInode(identity, now) || (isPossible && now.token !== undefined && identity.token === now.token);
}

/** A marker that another folder's record also has was copied, as by `cp -a`, so it is replaced with a new one. */
async function writeRecord(store: Store, { key, kind, dir }: StateLocation, isOriginal: boolean): Promise<void> {
  const now = readFolderIdentity(dir);
  if (now && kind !== 'folder') {
    const belongsToAnother = ({ identity }: LocationRecord) =>
      identity?.token === now.token && identity?.inode !== now.inode;
    if (!now.token || (!isOriginal && store.locations.findByIdentity(kind, now).some(belongsToAnother)))
      writeIdentityMarker(dir, randomUUID());
  }
  await store.locations.write({ key, kind, identity: readFolderIdentity(dir), since: Date.now() });
}

/** The earlier folder may only have moved, so its state is kept under an unused key until it turns up or expires. */
async function setAside(store: Store, earlier: LocationRecord): Promise<void> {
  const key = `${earlier.key} (replaced ${earlier.since})`;
  await rekey(store, earlier.key, key);
  await store.locations.write({ ...earlier, key });
  store.locations.remove(earlier.key);
}

/** A copy is recorded when it is first seen, so that it cannot later be mistaken for the moved original. */
const isCopy = (store: Store, { kind }: StateLocation, now: FolderIdentity): boolean =>
  store.locations.findByIdentity(kind, now).some(({ identity }) => identity && !isSameInode(identity, now));

/** Brings one location's state and record up to date. Resolves to whether its folder has moved from another path. */
async function reconcile(store: Store, location: StateLocation, alwaysRecord: boolean): Promise<boolean> {
  const { key, kind, dir } = location;
  const now = readFolderIdentity(dir);
  const known = store.locations.get(key);
  if (!now || (known && recordMatchesFolder(known, location, now))) return false;
  if (known && isOwner(known, location)) {
    await writeRecord(store, location, true);
    return false;
  }
  if (known) await setAside(store, known);
  const earlier = store.locations.findByIdentity(kind, now).find((candidate) => hasMovedTo(candidate, now));
  if (earlier) {
    await rekey(store, earlier.key, key);
    await writeRecord(store, location, true);
    store.locations.remove(earlier.key);
  } else if (alwaysRecord || hasStoredFiles(store, key) || isCopy(store, location, now)) {
    await writeRecord(store, location, false);
  }
  return earlier !== undefined;
}

/** Earlier versions kept no records. This assumes that the folder now at each key is the one that owns its state. */
async function migrate(store: Store): Promise<void> {
  for (const key of await storedKeys(store)) await writeRecord(store, locationAt(key), false);
  mkdirSync(store.locations.dir, { recursive: true });
}

/** Reconciles each location, under a lock. With `alwaysRecord`, even one without any stored state gets a record. */
export function relocateState(store: Store, locations: StateLocation[], alwaysRecord: boolean): Promise<void> {
  return store.runs.withLock(store.locations.dir, async () => {
    if (needsLocationMigration(store)) await migrate(store);
    for (const location of locations) {
      const hasMoved = await reconcile(store, location, alwaysRecord);
      if (!hasMoved || location.kind !== 'repository') continue;
      // Its other worktrees are reconciled too, or retention would delete their state as that of removed worktrees.
      for (const root of worktreeRoots(location.key)) await reconcile(store, locationAt(root), false);
    }
  });
}
