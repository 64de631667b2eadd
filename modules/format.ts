import { defineGate } from '../src/engine/gate.ts';
import { FormattingMarker } from '../src/workflow/checks/formatting-marker.ts';

export default defineGate({
  id: 'format',
  description: "Formats each file that an edit tool has just written, with the project's formatter.",
  on: ['PreToolUse', 'PostToolUse', 'SessionEnd'],
  mode: 'off',
  async after({ event, project, verdict, changes, checks }) {
    const marker = new FormattingMarker(project, event.session);
    if (event.name === 'SessionEnd') return marker.remove();
    if (verdict.decision === 'deny' || event.tool?.actions.some(({ type }) => type === 'shell')) return;
    const written = (await changes())
      .flatMap(({ files }) => files)
      .filter((file) => file.action === 'write' && file.class && !file.resolvesConflict);
    if (!written.length) return;

    if (!marker.isRegistered || !(await project.isTrusted())) {
      throw new Error("No file is formatted until you let strut run this project's commands: `strut trust`.");
    }
    if (event.name === 'PreToolUse') return marker.create();
    for (const { path } of written) await checks.format(path);
  },
});
