// Drives the real Claude Code as a person would, in a tmux server of its own.
import { CLAUDE } from './environment.ts';
import { put } from './scratch.ts';
import { type Script, startModel } from './scripted-model.ts';
import { openTerminal } from './terminal.ts';

interface ClientOptions {
  mode?: string;
  env?: Record<string, string>;
  args?: string[];
  columns?: number;
  rows?: number;
}

export async function openClient(home: string, cwd: string, script: Script, options: ClientOptions = {}) {
  const { mode = 'acceptEdits', env, args = [], ...size } = options;
  const model = await startModel(script);
  put(home, {
    '.claude.json': JSON.stringify({
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [model.env.ANTHROPIC_API_KEY], rejected: [] },
      projects: { [cwd]: { hasTrustDialogAccepted: true } },
    }),
  });
  const terminal = openTerminal(
    [CLAUDE, '--permission-mode', mode, ...args],
    { home, cwd, env: { ...model.env, ...env } },
    size,
  );
  return {
    ...terminal,
    model,
    enter: () => terminal.press('Enter'),
    async say(text: string) {
      terminal.type(text);
      await terminal.expectToShow(text);
      terminal.press('Enter');
    },
    close() {
      terminal.close();
      model.close();
    },
  };
}
