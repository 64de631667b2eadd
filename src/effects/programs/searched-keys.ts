import { join } from 'node:path';
import { listDir, readText } from '../../base/files.ts';
import { linesOf } from '../../base/text.ts';
import { mayBeKeyFile } from '../../secrets/key-files.ts';
import { maskSecrets } from '../../secrets/mask.ts';
import type { Call } from '../call.ts';
import { VAST } from '../disk.ts';
import { inFolder } from './files.ts';

/** Key files lie near the top, and a search of a huge tree must not wait for a second walk of it. */
const MAX_LISTED = 5000;

interface Search {
  /** Whether the search opens a file, given as its words spell it. */
  opens(file: string): boolean;
  /** The lines that it would print of a file's. */
  shows(lines: string[]): string[];
}

/** A search of a folder reads each key file beneath it of which it would show a credential. */
export async function readSearchedKeys(call: Call, word: string, { opens, shows }: Search): Promise<void> {
  const top = call.locate(word);
  const folders = top ? [{ path: call.disk.real(top), word }] : [];
  let listed = 0;
  for (const folder of folders) {
    for (const entry of listed > MAX_LISTED ? [] : listDir(folder.path)) {
      listed++;
      const found = { path: join(folder.path, entry.name), word: inFolder(folder.word, entry.name) };
      if (entry.isDirectory() && !VAST.has(entry.name)) folders.push(found);
      if (!entry.isFile() || !mayBeKeyFile(found.path) || !opens(found.word)) continue;
      const shown = shows(linesOf(readText(found.path) ?? '')).join('\n');
      if ((await maskSecrets(shown)) !== shown) call.emit({ kind: 'read', path: found.path, searched: true });
    }
  }
}
