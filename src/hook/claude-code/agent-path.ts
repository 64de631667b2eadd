import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Env, strutDir } from '../../shared/caller.ts';
import { readText } from '../../shared/files.ts';
import { shellQuote } from '../../shared/text.ts';

/** Refusals name `strut` commands, so the agent's shell must find them whatever the person's PATH holds. */
export function putLaunchersOnPath(env: Env): void {
  const file = env.CLAUDE_ENV_FILE;
  const dir = join(strutDir(env), 'bin');
  // Git Bash would split PATH at a drive letter's colon.
  const posixDir = process.platform === 'win32' ? `/${dir.replace(':', '').replaceAll('\\', '/')}` : dir;
  const line = `export PATH=${shellQuote(posixDir)}:"$PATH"\n`;
  if (file && !readText(file)?.includes(line)) appendFileSync(file, line);
}
