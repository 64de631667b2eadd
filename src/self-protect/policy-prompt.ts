// The client's own prompt accepts a loosening of the policy. The client reports a call's end only if the call ran,
// which after strut has asked about it means that the person allowed it.
import { shortHash } from '../base/hash.ts';
import { inert, inertJson } from '../base/text.ts';
import type { Effect } from '../effects/effect.ts';
import type { Change } from '../policy/compare.ts';
import { nameOf } from '../policy/waiting.ts';
import type { Project } from '../project/project.ts';
import type { Workspace } from '../project/workspace.ts';
import { SessionNotes } from '../store/session-notes.ts';

/** Which call, in which session. */
interface Call {
  session?: string;
  tool?: { callId?: string };
}

interface Offer {
  root: string;
  digests: string[];
}

/** A hook entry starts strut after a call only while its session has a note in this folder. */
const offersOf = ({ store, caller }: Workspace, { session = '' }: Call) =>
  new SessionNotes<Offer>(store.dir, 'watching', caller.env.CLAUDE_CODE_SESSION_ID ?? session);

const noteOf = ({ tool }: Call): string | undefined => tool?.callId && `policy-${shortHash(tool.callId)}`;

async function loosened(project: Project, effects: readonly Effect[]): Promise<Change[]> {
  return (await import('./policy-edit.ts')).loosenedBy(project, effects);
}

export async function whatIsAccepted(project: Project, effects: readonly Effect[]): Promise<string> {
  const shown = (await loosened(project, effects)).map((change) =>
    nameOf(change) === change.key ? `${inert(change.key)}: ${inertJson(change.value)}` : nameOf(change),
  );
  return shown.length ? ` It loosens the policy, and allowing it accepts that: ${shown.join('; ')}.` : '';
}

/** Notes what the person is being asked to accept. */
export async function offer(project: Project, effects: readonly Effect[], call: Call): Promise<void> {
  const note = noteOf(call);
  const digests = note ? (await loosened(project, effects)).map(({ digest }) => digest) : [];
  if (note && digests.length) offersOf(project.workspace, call).add(note, { root: project.root, digests });
}

/** After a call has run, accepts those of the settings shown for it that the policy now has. */
export async function takeOffer(workspace: Workspace, call: Call): Promise<void> {
  const [offers, note] = [offersOf(workspace, call), noteOf(call)];
  const offered = note && offers.read(note);
  if (!offered) return;
  offers.remove(note);
  const project = await workspace.projectAt(offered.root);
  const accepted = project.waiting.filter(({ digest }) => offered.digests.includes(digest));
  if (!accepted.length) return;
  await project.grants.accept(accepted, 'prompt');
  const summary = `accepted at the prompt: ${accepted.map(nameOf).join(', ')}`;
  await project.audit({ kind: 'trust', session: call.session, summary });
  await workspace.reopen(project);
}
