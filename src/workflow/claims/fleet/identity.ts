import { randomBytes, randomUUID } from 'node:crypto';
import { linkSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import type { Worktree } from '../../../project/repo/worktree.ts';
import { ensureStrutDir } from '../../../project/store/state-folders.ts';
import { ignoreError } from '../../../shared/errors.ts';
import { readText } from '../../../shared/files.ts';

/** `host/owner/repo`, however the URL was spelled. Scheme, credentials, port and query are dropped. */
export function projectNameFromUrl(url: string): string {
  const [, scheme, rest = ''] = /^([a-z][a-z\d+.-]*:\/\/)?(.*)$/is.exec(url.trim()) ?? [];
  const bare = rest.replace(scheme ? /^[^/]*@/ : /^[^/]*@(?=[^/]*:)/, '').replace(/[?#].*/, '');
  return bare
    .replace(scheme ? /^([^/]*?):\d*(?=\/)/ : /^([^/]*):\/?/, scheme ? '$1' : '$1/')
    .replace(/\/*(\.git)?\/*$/i, '')
    .toLowerCase();
}

/** The project's name, from the URL of `origin` or else of the first remote. */
export async function projectNameFromRemote(worktree: Worktree): Promise<string | undefined> {
  const config = await worktree.config();
  const url = config.get('remote.origin.url') ?? config.get(`remote.${(await worktree.remotes())[0]}.url`);
  return url && projectNameFromUrl(url);
}

/** The host name plus a random tag that is stored on first use, since machines may share a host name. */
export function defaultInstanceId(strutDir: string): string {
  const path = join(strutDir, 'instance');
  if (readText(path) === undefined) {
    ensureStrutDir(strutDir);
    const draft = `${path}.${randomUUID()}`;
    writeFileSync(draft, randomBytes(3).toString('hex'));
    try {
      ignoreError(() => linkSync(draft, path), 'EEXIST'); // Atomic, and does nothing if another process was first.
    } finally {
      rmSync(draft);
    }
  }
  return `${hostname().slice(0, 64)}-${readText(path)?.trim()}`;
}
