import { defineGate } from '../../src/engine/gate.ts';

const COMPACTS = /^\/compact(\s|$)/;

export default defineGate({
  id: 'snapshot',
  description: "What a session did, and the person's latest requests, outlast compaction.",
  on: ['UserPromptSubmit', 'PreCompact', 'SessionStart', 'SessionEnd'],
  async after({ event: { name, prompt }, memory, tell }) {
    if (prompt && !prompt.automatic && !COMPACTS.test(prompt.text)) await memory.recordPrompt(prompt.text);
    if (name === 'PreCompact') await memory.saveSnapshot();
    if (name === 'SessionEnd') memory.clear();
    if (name !== 'SessionStart') return;
    tell(memory.readSnapshot());
    memory.dropSnapshot();
  },
});
