// When an agent runs `strut accept`, the command itself accepts nothing, because a script could run it unasked.
// The hook notes what it has put to the person, and accepts that when the client reports that the call ran.
import type { ProjectFinder } from '../project/project.ts';
import type { AcceptanceRequest } from '../workflow/proof/acceptance.ts';
import { postCheckNotes } from './post-check/post-check.ts';

export interface AcceptPrompt {
  root: string;
  toAccept: AcceptanceRequest;
}

export const acceptPrompts = (workspace: ProjectFinder, session?: string) =>
  postCheckNotes<Partial<AcceptPrompt>>(workspace, session);
