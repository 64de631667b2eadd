// The relay as the hooks module holds it open.
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { LinkReply } from '../../src/hook/link-protocol.ts';
import { bareEnv } from './environment.ts';

export function openLink(home: string, cwd: string, env: Record<string, string> = {}, mode = 'link') {
  const child = spawn(join(home, '.claude/strut/hook'), [mode], { cwd, env: { ...bareEnv(home), ...env } });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  child.stdin.on('error', () => {});
  return {
    child,
    /** Undefined if the link ends first. */
    async ask(request: object): Promise<LinkReply | undefined> {
      child.stdin.write(`${JSON.stringify(request)}\n`);
      for (let line = await lines.next(); !line.done; line = await lines.next())
        if (line.value) return JSON.parse(line.value);
      return undefined;
    },
    close: () => void child.stdin.end(),
  };
}
