// Starts a workflow in a real repository, asks the hook about calls under it, and completes what can be completed.
import { join } from 'node:path';
import { modules } from '../../modules/index.ts';
import { UserError } from '../../src/base/errors.ts';
import { toolsOf } from '../../src/pipeline/tools.ts';
import { Workspace } from '../../src/project/workspace.ts';
import { activeRun } from '../../src/workflow/active-run.ts';
import { completeStep } from '../../src/workflow/completion.ts';
import { findWorkflow } from '../../src/workflow/definition/catalog.ts';
import { resetRun, startRun } from '../../src/workflow/moves.ts';
import { nextOf } from '../../src/workflow/next.ts';
import { statusOf } from '../../src/workflow/overview.ts';
import { bareEnv } from '../../tests/support/environment.ts';
import { worlds } from '../../tests/support/worlds.ts';
import { demandSoundGates } from './gates.ts';

const MAX_STEPS = 3;

export function runForReal(scratch: string): (text: string) => Promise<void> {
  const repo = worlds.ready(join(scratch, 'shop'));
  const caller = { cwd: repo.dir, env: bareEnv(join(scratch, 'home')) };
  const tools = toolsOf(async () => modules, Boolean);

  return async (text) => {
    repo.put({ 'workflows/fuzz.yml': text });
    const workspace = new Workspace(caller);
    const here = () => workspace.reopen({ root: repo.dir });
    try {
      const found = findWorkflow(await here(), 'fuzz');
      await startRun(await here(), found);
      for (let done = 0; done < MAX_STEPS; done++) {
        await statusOf(await here());
        await nextOf(await here());
        await demandSoundGates('npm run deploy; echo x > src/new.js', caller);
        if ((await activeRun(await here()))?.current.run) break; // the engine's own actions run programs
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
