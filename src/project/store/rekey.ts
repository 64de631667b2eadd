// Lists the paths that state is stored under, and moves state from one path to another.
import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isWithin, listDir, relativePosixPath, statOf, walkFiles } from '../../shared/files.ts';
import { tryReadJson } from '../../shared/json.ts';
import { writeFileAtomic } from '../../shared/write-files.ts';
import { writeTransaction } from './database.ts';
import { RUN_SLOTS } from './run-files.ts';
import { PROJECT_STATE_FOLDERS, projectStateFolder } from './state-folders.ts';
import type { Store } from './store.ts';

const KEYED_COLUMNS = [
  ['evidence', 'repository'],
  ['claims', 'repository'],
  ['claims', 'root'],
  ['edits', 'repository'],
  ['edits', 'root'],
];

/** Every key that has a run, a grant, a check result or a claim. */
export async function storedKeys(store: Store): Promise<string[]> {
  const files = ['runs', 'grants'].flatMap((name) => [...walkFiles(join(store.dir, name))]).map(tryReadJson);
  const db = await store.existingDb();
  const rows = db?.prepare('SELECT repository FROM evidence UNION SELECT repository FROM claims').pluck().all() ?? [];
  const keys = [...files.map((stored) => stored?.root ?? stored?.scope), ...rows];
  return [...new Set(keys)].filter((key) => typeof key === 'string');
}

/** Run and grant files also hold their key, which retention uses to check that the project still exists. */
function rewriteKey(path: string, from: string, to: string): void {
  const stored = tryReadJson(path);
  if (stored?.root !== from && stored?.scope !== from) return;
  stored[stored.root ? 'root' : 'scope'] = to;
  const file = stored.run?.file;
  if (typeof file === 'string' && isWithin(from, file)) stored.run.file = join(to, relativePosixPath(from, file));
  writeFileAtomic(path, `${JSON.stringify(stored, null, 2)}\n`);
}

function move(from: string, to: string): void {
  if (!statOf(from)) return;
  rmSync(to, { force: true, recursive: true });
  renameSync(from, to);
}

/** Moves all state from one key to another. Safe to repeat after being interrupted at any point. */
export async function rekey(store: Store, from: string, to: string): Promise<void> {
  const db = await store.existingDb();
  if (db) {
    writeTransaction(db, () => {
      for (const [table, column] of KEYED_COLUMNS)
        db.prepare(`UPDATE OR REPLACE ${table} SET ${column} = ? WHERE ${column} = ?`).run(to, from);
    });
  }
  for (const kind of PROJECT_STATE_FOLDERS)
    move(projectStateFolder(store.dir, kind, from), projectStateFolder(store.dir, kind, to));
  for (const slot of RUN_SLOTS) {
    move(store.runs.path(from, slot), store.runs.path(to, slot));
    rewriteKey(store.runs.path(to, slot), from, to);
  }
  const grants = projectStateFolder(store.dir, 'grants', to);
  for (const { name } of listDir(grants)) rewriteKey(join(grants, name), from, to);
}
