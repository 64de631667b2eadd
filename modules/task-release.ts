import { defineGate } from '../src/engine/gate.ts';

export default defineGate({
  id: 'task-release',
  description: "A session's tasks are freed when it ends.",
  on: ['SessionEnd'],
  async after({ event, claims }) {
    if (!event.continuesAsNewSession) await claims.releaseAll();
  },
});
