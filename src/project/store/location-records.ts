// Stored state is filed under a key, which is a path. These records say which folder each key meant, so that the
// state can follow that folder when it moves, and is not inherited by another at the same path.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { shortHash } from '../../shared/hash.ts';
import { formatStateFile, readStateFile } from './state-folders.ts';

/** A repository's key is its common git folder. That of a worktree or a plain folder is its root. */
export type LocationKind = 'repository' | 'worktree' | 'folder';

/** What distinguishes a folder from every other. For a repository or a worktree, it describes the git folder. */
export interface FolderIdentity {
  device: number;
  inode: number;
  /** The creation time. Absent if the file system does not keep one. */
  born?: number;
  /** A random id from the marker file in a git folder. Unlike the inode, it survives a move to another file system. */
  token?: string;
}

export interface LocationRecord {
  key: string;
  kind: LocationKind;
  /** Absent if the folder was missing when the record was made. */
  identity?: FolderIdentity;
  since: number;
}

/** Further names under which a record is stored, to find it after a move. Inodes are reused, so one alone is not enough. */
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
    return readStateFile(this.#path(key), 'place');
  }

  /** The records, under any key, that may describe this folder. */
  findByIdentity(kind: LocationKind, identity: FolderIdentity): LocationRecord[] {
    return aliasesOf(kind, identity).flatMap((alias) => {
      const key = this.get(alias)?.key;
      const record = key ? this.get(key) : undefined;
      return record && aliasesOf(record.kind, record.identity).includes(alias) ? record : [];
    });
  }

  async write(record: LocationRecord): Promise<void> {
    const { writeFileAtomic } = await import('../../shared/write-files.ts');
    const text = formatStateFile({ place: record });
    for (const name of [record.key, ...aliasesOf(record.kind, record.identity)])
      writeFileAtomic(this.#path(name), text);
  }

  remove(key: string): void {
    rmSync(this.#path(key), { force: true });
  }

  #path(name: string): string {
    return join(this.dir, `${shortHash(name)}.json`);
  }
}
