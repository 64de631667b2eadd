// When an agent runs `strut accept` or `strut no-test`, the command itself grants nothing, because a script could run it
// unasked. The hook notes what it has put to the person, and grants that when the client reports that the call ran.
import type { ProjectFinder } from '../project/project.ts';
import type { NoTestRequest } from '../workflow/no-test-agreement.ts';
import type { AcceptanceRequest } from '../workflow/proof/acceptance.ts';
import { postCheckNotes } from './post-check/post-check.ts';

export interface AcceptPrompt {
  root?: string;
  toAccept?: AcceptanceRequest;
  noTest?: NoTestRequest;
}

export const acceptPrompts = (workspace: ProjectFinder, session?: string) =>
  postCheckNotes<AcceptPrompt>(workspace, session);

/** What the caller's session has put to the person, who may have refused it. */
export const openPrompts = (workspace: ProjectFinder): AcceptPrompt[] =>
  acceptPrompts(workspace)
    .all()
    .map(({ note }) => note);
