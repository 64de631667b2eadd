import type { GateDefinition } from '../../engine/gate.ts';
import { CLIENT_ENV } from '../../shared/client-env.ts';
import { STEP_ACTIONS } from '../../workflow/actions/actions.ts';
import type { StepServices } from '../../workflow/complete-step.ts';

/** The engine's actions, with the gates to answer to. `modules` is asked for only by a step that runs a command. */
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
    const { verdict } = await dispatch({ name: 'PreToolUse', session, cwd: root, tool }, workspace, await modules());
    // `workflow-gate` holds commands back for this very step.
    const refusals = verdict.findings.filter(({ mode, gate }) => mode === 'block' && gate !== 'workflow-gate');
    return refusals.map(({ gate, problem, next }) => ({ problem: `[${gate}] ${problem}`, next }));
  },
});
