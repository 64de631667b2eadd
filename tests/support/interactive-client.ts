// Drives the real Claude Code as a person would, in a tmux server of its own.
import { CLAUDE } from './environment.ts';
import { put } from './scratch.ts';
import { type Script, startModel } from './scripted-model.ts';
import { openTerminal } from './terminal.ts';

export async function openClient(home: string, cwd: string, script: Script) {
  const model = await startModel(script);
  put(home, {
    '.claude.json': JSON.stringify({
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [model.env.ANTHROPIC_API_KEY], rejected: [] },
      projects: { [cwd]: { hasTrustDialogAccepted: true } },
    }),
  });
  const terminal = openTerminal([CLAUDE, '--permission-mode', 'acceptEdits'], { home, cwd, env: model.env });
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
