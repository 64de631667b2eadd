import { defineModule } from 'strut/module';

const COMPACTS = /^\/compact(\s|$)/;

export default defineModule({
  id: 'snapshot',
  description: "What a session did, and the person's latest requests, outlast compaction.",
  on: ['UserPromptSubmit', 'PreCompact', 'SessionStart', 'SessionEnd'],
  async after({ event: { name, prompt }, memory, tell }) {
    if (prompt && !prompt.automatic && !COMPACTS.test(prompt.text)) await memory.noteRequest(prompt.text);
    if (name === 'PreCompact') await memory.saveSnapshot();
    if (name === 'SessionEnd') memory.forget();
    if (name !== 'SessionStart') return;
    tell(memory.snapshot());
    memory.dropSnapshot();
  },
});
