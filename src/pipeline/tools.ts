import type { Module } from '../engine/api.ts';
import type { Tools } from '../workflow/completion.ts';
import { ACTION_TABLE } from './actions.ts';

/** The engine's actions, with the gates to answer to. `modules` is asked for only by a step that runs a command. */
export const toolsOf = (modules: () => Promise<readonly Module[]>, print: (text: string) => void): Tools => ({
  actions: ACTION_TABLE,
  print,
  async judge({ root, workspace }, command) {
    const { dispatch } = await import('../engine/dispatch.ts');
    const tool = { name: 'Bash', actions: [{ type: 'shell', dialect: 'bash', command } as const] };
    const session = workspace.caller.env.CLAUDE_CODE_SESSION_ID;
    const { verdict } = await dispatch({ name: 'PreToolUse', session, cwd: root, tool }, workspace, await modules());
    // `workflow-gate` holds commands back for this very step.
    const refusals = verdict.findings.filter(({ mode, gate }) => mode === 'block' && gate !== 'workflow-gate');
    return refusals.map(({ gate, problem, next }) => ({ problem: `[${gate}] ${problem}`, next }));
  },
});
