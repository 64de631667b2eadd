// What `strut waive` means when it names no gate: the last refusal in the audit log.
import type { Project } from '../../project/project.ts';
import { newestRecords } from '../../project/store/log-files.ts';
import { CLIENT_ENV } from '../../shared/client-env.ts';

/** An older refusal is not what the person has in mind. */
export const FRESH_MINUTES = 30;
/** Two tabs that were refused this close together could each be the one that is meant. */
const RIVAL_MS = 5 * 60_000;

export interface Refusal {
  project: Project;
  /** Those that stopped the call, without those that only warned. */
  gates: string[];
  /** The call. */
  summary: string;
  time: number;
  session?: string | null;
}

/** Newest first. In the chat they are the tab's own, in any project, and in a terminal the repository's. */
export async function freshRefusals(here: Project): Promise<Refusal[]> {
  const tab = here.caller.env[CLIENT_ENV.sessionId];
  const refusals: Refusal[] = [];
  const isHere = ({ grants }: Project) => grants.scope === here.grants.scope;
  for (const record of newestRecords(here.store.dir)) {
    const { kind, decision, session, summary, detail } = record;
    const time = Date.parse(record.time);
    if (time < Date.now() - FRESH_MINUTES * 60_000) break;
    if (kind !== 'hook' || decision !== 'deny' || !record.project || (tab && session !== tab)) continue;
    const project = await here.workspace.projectAt(record.project);
    if (!tab && !isHere(project)) continue;
    const warned = [detail?.warned].flat();
    const gates = (record.gates ?? []).filter((gate) => !warned.includes(gate));
    // A call that touches several projects is logged once for each.
    const newer = refusals.at(-1);
    if (newer?.summary !== summary || newer.session !== session)
      refusals.push({ project, gates, summary, time, session });
    else if (isHere(project)) newer.project = project;
  }
  return refusals;
}

/** The newest refusal, then the last of each other tab that was refused by other gates at about the same time. */
export function likeliestRefusals(refusals: Refusal[]): Refusal[] {
  const [newest] = refusals;
  const lastOfEach = refusals.filter((it) => refusals.find(({ session }) => session === it.session) === it);
  return lastOfEach.filter(
    (it) => it === newest || (`${it.gates}` !== `${newest?.gates}` && (newest?.time ?? 0) - it.time < RIVAL_MS),
  );
}
