import { defineGate } from '../../src/engine/gate.ts';

export default defineGate({
  id: 'orientation',
  description: 'A session starts knowing the branch, the step, what would be refused and what comes next.',
  on: ['SessionStart'],
  async after({ memory, probeChanges: trials, verdict, tell }) {
    tell(await memory.orientation(trials, [...verdict.notes, memory.readSnapshot()]));
  },
});
