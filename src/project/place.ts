// Checks, as a project is opened, that what is stored under its path is its own. Usually that takes a few looks at files.
import { join } from 'node:path';
import { ancestors, statOf } from '../base/files.ts';
import type { WorktreeLocation } from '../repo/locate.ts';
import { keyedFolder } from '../store/folder.ts';
import type { Identity, PlaceKind, PlaceRecord } from '../store/places.ts';
import type { Store } from '../store/store.ts';
import { databasePath } from '../store/unavailable.ts';
import { identityOf, isSameInode } from './identity.ts';

/** A key of stored state, and the folder whose identity it goes by. */
export interface Place {
  key: string;
  kind: PlaceKind;
  dir: string;
}

export const plainPlace = (dir: string): Place => ({ key: dir, kind: 'folder', dir });

/** A bare repository's root may be its git folder, and is then one key. */
export const gitPlaces = ({ root, gitDir, commonDir }: WorktreeLocation): Place[] => [
  { key: commonDir, kind: 'repository', dir: commonDir },
  ...(root === commonDir ? [] : [{ key: root, kind: 'worktree', dir: gitDir } as const]),
];

/** Any folder above a plain one may hold its run or its grants. A worktree that awaits `git worktree repair` is left. */
export const plainPlaces = (path: string): Place[] =>
  [...ancestors(path)].filter((dir) => !statOf(join(dir, '.git'))).map(plainPlace);

/** Whether the record describes the folder exactly as it is now. */
export function isCurrent({ kind, identity }: PlaceRecord, place: Place, now: Identity): boolean {
  const isSame = identity && (isSameInode(identity, now) || (!now.born && identity.inode === now.inode));
  return Boolean(isSame && kind === place.kind && identity.token === now.token && identity.device === now.device);
}

export const hasStoredFiles = (store: Store, key: string): boolean =>
  store.runs.has(key) || statOf(keyedFolder(store.dir, 'grants', key)) !== undefined;

function isInOrder(store: Store, place: Place): boolean {
  const now = identityOf(place.dir);
  if (!now) return true;
  const record = store.places.at(place.key);
  if (record) return isCurrent(record, place, now);
  return !store.places.candidates(place.kind, now).length && !hasStoredFiles(store, place.key);
}

/** What an earlier strut stored has no records yet. */
export const needsMigration = (store: Store): boolean =>
  !statOf(store.places.dir) && statOf(databasePath(store.dir)) !== undefined;

/** A store that cannot be changed must not keep a project from opening. Whatever writes to it next reports the cause. */
async function update(store: Store, places: Place[], keeps: boolean): Promise<void> {
  await (await import('./relocate.ts')).relocate(store, places, keeps).catch(() => {});
}

/** Sets aside what an earlier folder left under this key, and fetches what this folder stored under another. */
export async function followMoves(store: Store, place: Place): Promise<void> {
  if (needsMigration(store) || !isInOrder(store, place)) await update(store, [place], false);
}

/** Records which folders these keys mean, now that they have state. */
export async function recordPlaces(store: Store, places: Place[]): Promise<void> {
  if (!places.every(({ key }) => store.places.at(key))) await update(store, places, true);
}
