import { join } from 'node:path';
import { listDir, readText } from '../../shared/files.ts';
import { mayBeKeyFile } from '../../shared/secrets/key-files.ts';
import { maskSecrets } from '../../shared/secrets/mask.ts';
import { splitLines } from '../../shared/text.ts';
import { joinUnlessAbsolute, realPathForArg } from '../file-effects.ts';
import type { ProgramCall } from '../program-call.ts';
import { LARGE_FOLDERS } from '../virtual-disk.ts';

/** Key files are usually near the top, so the walk is breadth-first and stops early in a huge tree. */
const MAX_LISTED = 5000;

interface Search {
  /** Whether the search's include and exclude filters let it open this file. */
  opens(file: string): boolean;
  /** Which of a file's lines it would print. */
  shows(lines: string[]): string[];
  /** The lines go to a file. */
  unseen?: true;
}

/** Records a read of each key file under a folder from which a recursive search would print a credential. */
export async function emitKeyFileReads(
  call: ProgramCall,
  word: string,
  { opens, shows, unseen }: Search,
): Promise<void> {
  const top = realPathForArg(call, word);
  const folders = top ? [{ path: top, word }] : [];
  let listed = 0;
  for (const folder of folders) {
    for (const entry of listed > MAX_LISTED ? [] : listDir(folder.path)) {
      listed++;
      const found = { path: join(folder.path, entry.name), word: joinUnlessAbsolute(folder.word, entry.name) };
      if (entry.isDirectory() && !LARGE_FOLDERS.has(entry.name)) folders.push(found);
      if (!entry.isFile() || !mayBeKeyFile(found.path) || !opens(found.word)) continue;
      const shown = shows(splitLines(readText(found.path) ?? '')).join('\n');
      if ((await maskSecrets(shown)) !== shown)
        call.emit({ kind: 'read', path: found.path, searched: true, ...(unseen && { unseen }) });
    }
  }
}
