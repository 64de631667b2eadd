import { join } from 'node:path';
import { defineGate } from '../../src/engine/gate.ts';
import { WORKING_STATE_FILE } from '../../src/project/repo/docs-change.ts';
import { statOf } from '../../src/shared/files.ts';
import { readRequests } from './snapshot.ts';
export default defineGate({
  id: 'working-state',
  description: "A project's WORKING_STATE.md keeps its Active Task and Conversation Context up to date.",
  on: ['PreCompact', 'SessionEnd'],
  async after({ event: { session = '' }, project }) {
    if (!statOf(join(project.root, WORKING_STATE_FILE))?.isFile()) return;
    const { summarizeSession } = await import('./session-summary.ts');
    const { refreshWorkingState } = await import('./working-state-file.ts');
    const { all = [], shareable = [] } = (await summarizeSession(project, session)) ?? {};
    const isIdle = !all.length && !readRequests(project, session).length;
    // Git may commit the file, so the person's prompts never go there.
    await refreshWorkingState(project, session, { context: shareable, isIdle });
  },
});
