import { isSqliteError, unavailable } from './database.ts';
import type { Store } from './store.ts';

/** The spec that `strut spec use` gave the branch. Undefined too when the store is unavailable. */
export async function chosenSpec(store: Store, repo: string, branch: string): Promise<string | undefined> {
  const db = await store.existingDb();
  try {
    const query = db?.prepare<string[], string>('SELECT spec FROM spec_choices WHERE repo = ? AND branch = ?');
    return query?.pluck().get(repo, branch);
  } catch (error) {
    if (isSqliteError(error)) return undefined;
    throw error;
  }
}

export async function chooseSpec(store: Store, repo: string, branch: string, spec: string): Promise<void> {
  const db = await store.db();
  try {
    db.prepare('INSERT OR REPLACE INTO spec_choices (repo, branch, spec) VALUES (?, ?, ?)').run(repo, branch, spec);
  } catch (error) {
    throw unavailable(db.name, error);
  }
}
