import type { GateDefinition } from '../../engine/gate.ts';
import { CLIENT_ENV } from '../../shared/client-env.ts';
import { STEP_ACTIONS } from '../../workflow/actions/actions.ts';
import type { StepServices } from '../../workflow/complete-step.ts';

/** A step's actions, and a way for them to have a command checked by the gates. The gates load only when one does. */
export const createStepServices = (
  modules: () => Promise<readonly GateDefinition[]>,
  print: (text: string) => void,
): StepServices => ({
  actions: STEP_ACTIONS,
  print,
  async checkCommand({ root, caller, workspace }, command) {
    const { dispatch } = await import('../../engine/dispatch.ts');
    const tool = { name: 'Bash', actions: [{ type: 'shell', dialect: 'bash', command } as const] };
    const session = caller.env[CLIENT_ENV.sessionId];
    const event = { name: 'PreToolUse', sender: 'workflow', session, cwd: root, tool } as const;
    const { verdict } = await dispatch(event, workspace, await modules());
    return verdict.findings
      .filter(({ mode }) => mode === 'block')
      .map(({ gate, problem, next, code }) => ({ problem: `[${gate}] ${problem}`, next, gate, ...(code && { code }) }));
  },
});
