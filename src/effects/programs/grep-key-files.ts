import { join } from 'node:path';
import { listDir, readText } from '../../shared/files.ts';
import { mayBeKeyFile } from '../../shared/secrets/key-files.ts';
import { maskSecrets } from '../../shared/secrets/mask.ts';
import { splitLines } from '../../shared/text.ts';
import type { ProgramCall } from '../program-call.ts';
import { LARGE_FOLDERS } from '../virtual-disk.ts';
import { joinUnlessAbsolute } from './file-effects.ts';

/** Key files lie near the top, and a search of a huge tree must not wait for a second walk of it. */
const MAX_LISTED = 5000;

interface Search {
  /** Whether the search opens a file, given as its words spell it. */
  opens(file: string): boolean;
  /** The lines that it would print of a file's. */
  shows(lines: string[]): string[];
}

/** A search of a folder reads each key file beneath it of which it would show a credential. */
export async function emitKeyFileReads(call: ProgramCall, word: string, { opens, shows }: Search): Promise<void> {
  const top = call.locate(word);
  const folders = top ? [{ path: call.disk.realPath(top), word }] : [];
  let listed = 0;
  for (const folder of folders) {
    for (const entry of listed > MAX_LISTED ? [] : listDir(folder.path)) {
      listed++;
      const found = { path: join(folder.path, entry.name), word: joinUnlessAbsolute(folder.word, entry.name) };
      if (entry.isDirectory() && !LARGE_FOLDERS.has(entry.name)) folders.push(found);
      if (!entry.isFile() || !mayBeKeyFile(found.path) || !opens(found.word)) continue;
      const shown = shows(splitLines(readText(found.path) ?? '')).join('\n');
      if ((await maskSecrets(shown)) !== shown) call.emit({ kind: 'read', path: found.path, searched: true });
    }
  }
}
