// The keys that state is stored under, which are paths, and how they compare with the folders that are there now.
import { join } from 'node:path';
import { ancestors, statOf } from '../shared/files.ts';
import { isSameInode } from './folder-identity.ts';
import type { WorktreeLocation } from './repo/find-worktree.ts';
import type { FolderIdentity, LocationKind, LocationRecord } from './store/location-records.ts';
import { projectStateFolder } from './store/state-folders.ts';
import type { Store } from './store/store.ts';
import { databasePath } from './store/store-errors.ts';

/** A key of stored state, and the folder whose identity is recorded for it. */
export interface StateLocation {
  key: string;
  kind: LocationKind;
  dir: string;
}

export const folderLocation = (dir: string): StateLocation => ({ key: dir, kind: 'folder', dir });

/** The keys of a repository and of its worktree. In a bare repository the two may be the same path. */
export const gitLocations = ({ root, gitDir, commonDir }: WorktreeLocation): StateLocation[] => [
  { key: commonDir, kind: 'repository', dir: commonDir },
  ...(root === commonDir ? [] : [{ key: root, kind: 'worktree', dir: gitDir } as const]),
];

/** Any folder above a plain one may own its run or grants. One with a `.git` is a worktree that needs repair, and is skipped. */
export const ancestorFolderLocations = (path: string): StateLocation[] =>
  [...ancestors(path)].filter((dir) => !statOf(join(dir, '.git'))).map(folderLocation);

/** Whether the record describes the folder exactly as it is now. */
export function recordMatchesFolder(record: LocationRecord, location: StateLocation, now: FolderIdentity): boolean {
  const { kind, identity } = record;
  const isSame = identity && (isSameInode(identity, now) || (!now.born && identity.inode === now.inode));
  return Boolean(isSame && kind === location.kind && identity.token === now.token && identity.device === now.device);
}

export const hasStoredFiles = (store: Store, key: string): boolean =>
  store.runs.hasActive(key) || statOf(projectStateFolder(store.dir, 'grants', key)) !== undefined;

/** Whether the store is from an earlier version, which kept no location records. */
export const needsLocationMigration = (store: Store): boolean =>
  !statOf(store.locations.dir) && statOf(databasePath(store.dir)) !== undefined;
