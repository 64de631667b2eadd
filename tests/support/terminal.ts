// A real terminal: a tmux server of its own.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { bareEnv } from './environment.ts';
import type { Launch } from './programs.ts';

export const hasTmux = spawnSync('tmux', ['-V']).status === 0;

export function openTerminal(argv: string[], { home, cwd, env: more }: Launch, { columns = 400, rows = 150 } = {}) {
  // A socket's path must be short.
  const socketDir = mkdtempSync('/tmp/strut-tmux-');
  const env = { ...bareEnv(home), SHELL: '/bin/bash', LANG: 'C.UTF-8', ...more };
  const tmux = (...args: string[]) =>
    spawnSync('tmux', ['-S', join(socketDir, 's'), '-f', '/dev/null', ...args], { cwd, env, encoding: 'utf8' }).stdout;
  const screen = () => tmux('capture-pane', '-p', '-J');
  tmux('new-session', '-d', '-x', `${columns}`, '-y', `${rows}`, ...argv);
  return {
    screen,
    screenWithColour: () => tmux('capture-pane', '-p', '-J', '-e'),
    expectToShow: (text: string, timeout = 30_000) => expect.poll(screen, { timeout, interval: 100 }).toContain(text),
    type: (text: string) => void tmux('send-keys', '-l', text),
    press: (...keys: string[]) => void tmux('send-keys', ...keys),
    close() {
      tmux('kill-server');
      rmSync(socketDir, { recursive: true });
    },
  };
}
