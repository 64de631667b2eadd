import { defineGate } from '../../src/engine/gate.ts';
import type { Project } from '../../src/project/project.ts';
import { SessionNotes } from '../../src/project/store/session-notes.ts';
import { fitLines, maskAndTruncate } from './truncate.ts';

const COMPACTS = /^\/compact(\s|$)/;
const MAX_SNAPSHOT_CHARACTERS = 1700;
const MAX_REQUESTS = 3;
const MAX_REQUEST_CHARACTERS = 400;

const notesOf = ({ store }: Project, session = '') => new SessionNotes<string[]>(store.dir, 'memory', session);

/** The person's latest prompts in this session, newest first. */
export const readRequests = (project: Project, session?: string): string[] =>
  notesOf(project, session).read('requests') ?? [];

/** Empty unless the session has just been compacted. */
export function readSnapshot(project: Project, session?: string): string {
  const lines = (notesOf(project, session).read('snapshot') ?? []).map((line) => `- ${line}`);
  return lines.length ? fitLines(['Before compaction, strut recorded:', ...lines], MAX_SNAPSHOT_CHARACTERS) : '';
}

export default defineGate({
  id: 'snapshot',
  description: "What a session did, and the person's latest requests, outlast compaction.",
  on: ['UserPromptSubmit', 'PreCompact', 'SessionStart', 'SessionEnd'],
  async after({ event: { name, prompt, session }, project, tell }) {
    if (!session) return;
    const notes = notesOf(project, session);
    const save = (key: string, lines: string[]) => {
      notes.remove(key);
      notes.add(key, lines);
    };
    if (prompt && !prompt.automatic && !COMPACTS.test(prompt.text)) {
      const request = await maskAndTruncate(prompt.text, MAX_REQUEST_CHARACTERS);
      if (request) save('requests', [...new Set([request, ...readRequests(project, session)])].slice(0, MAX_REQUESTS));
    } else if (name === 'PreCompact') {
      const labelled = (text: string, at: number) => `${at ? 'Earlier' : 'Latest'} request: ${text}`;
      const requests = readRequests(project, session).map(labelled);
      const summary = await (await import('./session-summary.ts')).summarizeSession(project, session);
      save('snapshot', [...requests, ...(summary?.all ?? [])]);
    } else if (name === 'SessionStart') {
      tell(readSnapshot(project, session));
      notes.remove('snapshot');
    } else if (name === 'SessionEnd') notes.clear();
  },
});
