// When an agent runs `strut accept` or `strut no-test`, the command itself grants nothing, because a script could run it
// unasked. The hook notes what it has put to the person, and grants that when the client reports that the call ran.

import type { ProjectFinder } from '../project/project.ts';
import { SessionNotes } from '../project/store/session-notes.ts';
import { CLIENT_ENV } from '../shared/client-env.ts';
import type { NoTestRequest } from '../workflow/no-test-agreement.ts';
import type { AcceptanceRequest } from '../workflow/proof/acceptance.ts';

export interface AcceptPrompt {
  root?: string;
  toAccept?: AcceptanceRequest;
  noTest?: NoTestRequest;
}

/** They lie beside the post-check's notes, since only a note there makes the hook entry start strut after a call. */
export const acceptPrompts = ({ store, caller }: ProjectFinder, session = '') =>
  new SessionNotes<AcceptPrompt>(store.dir, 'watching', caller.env[CLIENT_ENV.sessionId] ?? session);

/** What the caller's session has put to the person, who may have refused it. */
export const openPrompts = (workspace: ProjectFinder): AcceptPrompt[] =>
  acceptPrompts(workspace)
    .all()
    .map(({ note }) => note);
