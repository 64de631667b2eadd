// Starts a workflow in a real repository, checks a tool call in each step, and completes the steps that it can.
import { join } from 'node:path';
import { builtInGates } from '../../modules/index.ts';
import { createStepServices } from '../../src/commands/cli/step-services.ts';
import { Workspace } from '../../src/project/workspace.ts';
import { UserError } from '../../src/shared/errors.ts';
import { loadActiveRun } from '../../src/workflow/active-run.ts';
import { completeStep } from '../../src/workflow/complete-step.ts';
import { findWorkflow } from '../../src/workflow/definition/catalog.ts';
import { nextInstruction } from '../../src/workflow/next.ts';
import { workflowStatus } from '../../src/workflow/overview.ts';
import { resetRun, startRun } from '../../src/workflow/run-operations.ts';
import { bareEnv } from '../../tests/support/environment.ts';
import { worlds } from '../../tests/support/worlds.ts';
import { assertGatesRun } from './gates.ts';

const MAX_STEPS = 3;

export function repositoryRunner(scratch: string): (text: string) => Promise<void> {
  const repo = worlds.ready(join(scratch, 'shop'));
  const caller = { cwd: repo.dir, env: bareEnv(join(scratch, 'home')) };
  const tools = createStepServices(async () => builtInGates, Boolean);

  return async (text) => {
    repo.put({ 'workflows/fuzz.yml': text });
    const workspace = new Workspace(caller);
    const here = () => workspace.reopen({ root: repo.dir });
    try {
      const found = findWorkflow(await here(), 'fuzz');
      await startRun(await here(), found);
      for (let done = 0; done < MAX_STEPS; done++) {
        await workflowStatus(await here());
        await nextInstruction(await here());
        await assertGatesRun('npm run deploy; echo x > src/new.js', caller);
        if ((await loadActiveRun(await here()))?.currentStep.run) break; // the engine's own actions run programs
        await completeStep(await here(), tools);
      }
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    } finally {
      await resetRun(await here());
      workspace.store.close();
    }
  };
}
