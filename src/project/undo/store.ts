// Copies of files from just before a call or a command lost them. Each moment is a folder, with a JSON file beside it.
import { chmodSync, constants, copyFileSync, mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listDir } from '../../shared/files.ts';
import { sha256 } from '../../shared/hash.ts';
import { maskSecrets } from '../../shared/secrets/mask.ts';
import { removeRecursive } from '../../shared/write-files.ts';
import type { Project } from '../project.ts';
import { type FileContent, SYMLINK_MODE } from '../repo/file-state.ts';
import { formatStateFile, readStateFile } from '../store/state-folders.ts';

/** In the git folder or, without git, in strut's own. Neither git nor a test runner looks there. */
export const UNDO_FOLDER = 'strut-restored';
export const MAX_MOMENT_BYTES = 256 << 20;
const MAX_STORE_BYTES = 1 << 30;
/** Only a moment of this size makes it worth adding up the others. */
const LARGE_BYTES = 4 << 20;
const MAX_CAUSE = 200;

export interface SavedFile {
  path: string;
  /** The `textDigest` of what the call was to leave there. A file that still matches holds no newer work. */
  left?: string;
}

export interface Moment {
  id: string;
  at: string;
  /** The call or command, with secrets masked. */
  cause: string;
  /** The folder that the paths start from. */
  root: string;
  /** The project in which the call was made. */
  project: string;
  files: SavedFile[];
  bytes: number;
  /** The unchanged files that were deleted along with the others, and the commit that holds them. */
  tracked?: { commit: string; paths: string[] };
  /** Holds the copies. */
  folder: string;
}

/** A large file is given by its location, so that it need not pass through memory. */
export type Copy = SavedFile & (FileContent | { location: string; size: number });

/** git may convert line endings, so they do not count. */
export const textDigest = (text: string): string => sha256(text.replaceAll('\r\n', '\n'));

const storeOf = ({ checkout, store }: Project) => join(checkout?.worktree.commonDir ?? store.dir, UNDO_FOLDER);

/** Fails if something is there. */
export function createFile(location: string, { mode, bytes }: FileContent): void {
  mkdirSync(dirname(location), { recursive: true });
  if (mode === SYMLINK_MODE) return void symlinkSync(bytes, location);
  writeFileSync(location, bytes, { flag: 'wx', mode });
  chmodSync(location, mode);
}

function writeCopy(folder: string, copy: Copy): void {
  const target = join(folder, copy.path);
  mkdirSync(dirname(target), { recursive: true });
  if ('bytes' in copy) createFile(target, copy);
  else copyFileSync(copy.location, target, constants.COPYFILE_FICLONE);
}

/** Every moment in the project's store, the newest first. Plain folders share one store. */
function readMoments(project: Project): Moment[] {
  const dir = storeOf(project);
  const moments = listDir(dir).flatMap(({ name }) => {
    const moment = name.endsWith('.json') && readStateFile<Moment>(join(dir, name), 'moment');
    return moment ? { ...moment, folder: join(dir, name.replace(/\.json$/, '')) } : [];
  });
  return moments.sort((a, b) => b.at.localeCompare(a.at));
}

export const listMoments = (project: Project): Moment[] =>
  readMoments(project).filter((moment) => project.checkout || moment.project === project.root);

function makeRoom(project: Project): void {
  let total = 0;
  for (const { folder, bytes } of readMoments(project)) {
    total += bytes;
    if (total > MAX_STORE_BYTES) for (const path of [`${folder}.json`, folder]) removeRecursive(path);
  }
}

export async function saveMoment(
  project: Project,
  copies: Copy[],
  about: Pick<Moment, 'cause' | 'tracked'> & { root?: string; at?: Date },
): Promise<Moment> {
  const at = (about.at ?? new Date()).toISOString();
  mkdirSync(storeOf(project), { recursive: true });
  const folder = mkdtempSync(join(storeOf(project), `${at.replace(/[-:]|\..*/g, '')}-`));
  try {
    for (const copy of copies) writeCopy(folder, copy);
    const moment = {
      id: folder.slice(-6),
      at,
      cause: (await maskSecrets(about.cause)).slice(0, MAX_CAUSE),
      root: about.root ?? project.root,
      project: project.root,
      files: copies.map(({ path, left }) => ({ path, left })),
      bytes: copies.reduce((sum, copy) => sum + ('bytes' in copy ? copy.bytes.length : copy.size), 0),
      tracked: about.tracked,
    };
    writeFileSync(`${folder}.json`, formatStateFile({ moment }), { mode: 0o600 });
    if (moment.bytes >= LARGE_BYTES) makeRoom(project);
    return { ...moment, folder };
  } catch (error) {
    // On a full disk, half a copy would only take the last of the room.
    removeRecursive(folder);
    throw error;
  }
}
