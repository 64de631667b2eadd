// Stored state is filed under a key, which is a path. These records say which folder each key meant, so that the
// state can follow that folder when it moves, and is not inherited by another at the same path.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { shortHash } from '../base/hash.ts';
import { jsonIn } from '../base/json.ts';

const FORMAT = 1;

/** A repository's key is its common git folder. That of a worktree or a plain folder is its root. */
export type PlaceKind = 'repository' | 'worktree' | 'folder';

/** What tells a folder from every other. For a repository or a worktree, it is that of the git folder. */
export interface Identity {
  device: number;
  inode: number;
  /** Absent where the file system keeps no time of creation. */
  born?: number;
  /** From the marker file in a git folder, which a move to another file system takes along. */
  token?: string;
}

export interface PlaceRecord {
  key: string;
  kind: PlaceKind;
  /** Absent if the folder was missing when the record was made. */
  identity?: Identity;
  since: number;
}

/** The names by which a folder's record is found after a move. An inode alone may have passed to another folder. */
const aliasesOf = (kind: PlaceKind, { inode, born, token }: Partial<Identity> = {}): string[] => [
  ...(born ? [`${kind} ${inode} ${born}`] : []),
  ...(token ? [`${kind} ${token}`] : []),
];

export class Places {
  readonly dir: string;

  constructor(strutDir: string) {
    this.dir = join(strutDir, 'places');
  }

  /** A damaged record counts as none. */
  at(key: string): PlaceRecord | undefined {
    const stored = jsonIn(this.#path(key));
    return stored?.format === FORMAT ? stored.place : undefined;
  }

  /** The records, under any key, that may be of this folder. */
  candidates(kind: PlaceKind, identity: Identity): PlaceRecord[] {
    return aliasesOf(kind, identity).flatMap((alias) => {
      const key = this.at(alias)?.key;
      const place = key ? this.at(key) : undefined;
      return place && aliasesOf(place.kind, place.identity).includes(alias) ? place : [];
    });
  }

  async write(place: PlaceRecord): Promise<void> {
    const { replaceFile } = await import('../base/disk.ts');
    const text = `${JSON.stringify({ format: FORMAT, place })}\n`;
    for (const name of [place.key, ...aliasesOf(place.kind, place.identity)]) replaceFile(this.#path(name), text);
  }

  remove(key: string): void {
    rmSync(this.#path(key), { force: true });
  }

  #path(name: string): string {
    return join(this.dir, `${shortHash(name)}.json`);
  }
}
