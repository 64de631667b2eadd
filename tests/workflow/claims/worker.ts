// One contender in a race. It takes a task, notes that, and finishes it, for as many rounds as it is told.
import { appendFileSync } from 'node:fs';
import { Workspace } from '../../../src/project/workspace.ts';
import { commandClaimant } from '../../../src/workflow/claims/claimant.ts';
import { requireBacklog, TaskClaims } from '../../../src/workflow/claims/claims.ts';

async function work([notes = '', rounds]: string[]): Promise<void> {
  const claimant = commandClaimant({}, { pid: String(process.pid) });
  for (let round = 0; round < Number(rounds); round++) {
    const workspace = new Workspace({ cwd: process.cwd(), env: process.env });
    const project = await workspace.currentProject();
    const claims = new TaskClaims(project, claimant);
    const backlog = await requireBacklog(project);
    const grant = await claims.claimNext(backlog);
    if (!grant) return;
    appendFileSync(notes, `${grant.task} ${process.pid}\n`);
    await claims.markDone(backlog, grant.task);
    workspace.store.close();
  }
}

void work(process.argv.slice(2));
