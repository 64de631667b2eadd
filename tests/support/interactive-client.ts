// Drives the real Claude Code as a person would, in a tmux server of its own.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { bareEnv, CLAUDE } from './environment.ts';
import { put } from './scratch.ts';
import { type Script, startModel } from './scripted-model.ts';

export const hasTmux = spawnSync('tmux', ['-V']).status === 0;

export async function openClient(home: string, cwd: string, script: Script) {
  const model = await startModel(script);
  put(home, {
    '.claude.json': JSON.stringify({
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [model.env.ANTHROPIC_API_KEY], rejected: [] },
      projects: { [cwd]: { hasTrustDialogAccepted: true } },
    }),
  });
  // A socket's path must be short.
  const socketDir = mkdtempSync('/tmp/strut-tmux-');
  const env = { ...bareEnv(home), SHELL: '/bin/bash', LANG: 'C.UTF-8', ...model.env };
  const tmux = (...args: string[]) =>
    spawnSync('tmux', ['-S', join(socketDir, 's'), '-f', '/dev/null', ...args], { cwd, env, encoding: 'utf8' }).stdout;
  tmux('new-session', '-d', '-x', '400', '-y', '150', CLAUDE, '--permission-mode', 'acceptEdits');
  return {
    model,
    screen: () => tmux('capture-pane', '-p', '-J'),
    type: (text: string) => void tmux('send-keys', '-l', text),
    enter: () => void tmux('send-keys', 'Enter'),
    close() {
      tmux('kill-server');
      model.close();
      rmSync(socketDir, { recursive: true });
    },
  };
}
