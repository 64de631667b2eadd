import { defineGate } from '../../src/engine/gate.ts';

export default defineGate({
  id: 'working-state',
  description: "A project's WORKING_STATE.md keeps its Active Task and Conversation Context up to date.",
  on: ['PreCompact', 'SessionEnd'],
  after: ({ memory }) => memory.refreshWorkingState(),
});
