// Stored state is filed under a key, which is a path. These records say which folder each key meant, so that the
// state can follow that folder when it moves, and is not inherited by another at the same path.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { shortHash } from '../../shared/hash.ts';
import { tryReadJson } from '../../shared/json.ts';

const FORMAT = 1;

/** A repository's key is its common git folder. That of a worktree or a plain folder is its root. */
export type LocationKind = 'repository' | 'worktree' | 'folder';

/** What tells a folder from every other. For a repository or a worktree, it is that of the git folder. */
export interface FolderIdentity {
  device: number;
  inode: number;
  /** Absent where the file system keeps no time of creation. */
  born?: number;
  /** From the marker file in a git folder, which a move to another file system takes along. */
  token?: string;
}

export interface LocationRecord {
  key: string;
  kind: LocationKind;
  /** Absent if the folder was missing when the record was made. */
  identity?: FolderIdentity;
  since: number;
}

/** The names by which a folder's record is found after a move. An inode alone may have passed to another folder. */
const aliasesOf = (kind: LocationKind, { inode, born, token }: Partial<FolderIdentity> = {}): string[] => [
  ...(born ? [`${kind} ${inode} ${born}`] : []),
  ...(token ? [`${kind} ${token}`] : []),
];

export class LocationRecords {
  readonly dir: string;

  constructor(strutDir: string) {
    this.dir = join(strutDir, 'places');
  }

  /** A damaged record counts as none. */
  get(key: string): LocationRecord | undefined {
    const stored = tryReadJson(this.#path(key));
    return stored?.format === FORMAT ? stored.place : undefined;
  }

  /** The records, under any key, that may be of this folder. */
  findByIdentity(kind: LocationKind, identity: FolderIdentity): LocationRecord[] {
    return aliasesOf(kind, identity).flatMap((alias) => {
      const key = this.get(alias)?.key;
      const place = key ? this.get(key) : undefined;
      return place && aliasesOf(place.kind, place.identity).includes(alias) ? place : [];
    });
  }

  async write(place: LocationRecord): Promise<void> {
    const { writeFileAtomic } = await import('../../shared/write-files.ts');
    const text = `${JSON.stringify({ format: FORMAT, place })}\n`;
    for (const name of [place.key, ...aliasesOf(place.kind, place.identity)]) writeFileAtomic(this.#path(name), text);
  }

  remove(key: string): void {
    rmSync(this.#path(key), { force: true });
  }

  #path(name: string): string {
    return join(this.dir, `${shortHash(name)}.json`);
  }
}
