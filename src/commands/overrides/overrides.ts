// `off`, `on` and `waive`. Each returns the text to show, and works even if the policy or the database is broken.
import { loadProjectGates } from '../../engine/custom-gates/project-gates.ts';
import type { GateDefinition } from '../../engine/gate.ts';
import { activeOverrides, applicableGrants, describeWaiver } from '../../project/active-overrides.ts';
import type { Project } from '../../project/project.ts';
import type { AuditEntry } from '../../project/store/audit-record.ts';
import { Grants, type Waiver } from '../../project/store/grants.ts';
import { didYouMean } from '../../shared/did-you-mean.ts';
import { BadInput, Refused } from '../../shared/errors.ts';
import { maskSecrets } from '../../shared/secrets/mask.ts';
import { plural, terminalSafe } from '../../shared/text.ts';
import { DAY_MS, parseDuration } from '../../shared/time.ts';
import { FRESH_MINUTES, freshRefusals, likeliestRefusals, type Refusal } from './last-refusal.ts';

const MAX_DAYS = 30;
const WAIVER_MINUTES = 30;
const MAX_CALL_SHOWN = 200;

const globalGrants = (project: Project) => new Grants(project.store.dir);

const describeScope = ({ checkout, root }: Project) => (checkout ? `${root} and its other worktrees` : root);

/** An override must work even if the log is what is broken. Returns a sentence to append if logging failed. */
const tryToLog = (project: Project, entry: AuditEntry): Promise<string> =>
  project.audit(entry).then(
    () => '',
    (error: Error) => ` This could not be logged: ${error.message}`,
  );

export async function turnOff(project: Project, all: boolean): Promise<string> {
  await (all ? globalGrants(project) : project.grants).turnOff();
  const outcome = all
    ? 'strut is off everywhere, the guards and the audit log too.'
    : `strut is off in ${describeScope(project)}. The guards and the audit log stay on.`;
  const logWarning = await tryToLog(project, { kind: 'off', summary: outcome, detail: { all } });
  return `${outcome} \`strut on\` ends this.${logWarning}`;
}

export async function turnOn(project: Project): Promise<string> {
  const { off, waivers } = activeOverrides(project);
  for (const grants of [globalGrants(project), ...applicableGrants(project)]) grants.turnOn();
  const ended = waivers.length ? ` Ended ${plural(waivers.length, 'waiver')}.` : '';
  const outcome = `strut ${off ? 'is on again' : 'is on'}.${ended}`;
  return outcome + (await tryToLog(project, { kind: 'on', summary: outcome, detail: { was: off, waivers } }));
}

function expiryAfter(duration: string): string {
  const ms = parseDuration(duration);
  if (!ms) throw new BadInput(`--for takes a time such as 30m, 2h or 1d, not ${duration}.`);
  if (ms > MAX_DAYS * DAY_MS) {
    throw new BadInput(`A waiver lasts at most ${MAX_DAYS} days. For longer, set the gate's mode in .strut.yml.`);
  }
  return new Date(Date.now() + ms).toISOString();
}

async function currentBranch({ checkout }: Project): Promise<string> {
  const branch = (await checkout?.worktree.head())?.branch;
  if (!branch) throw new Refused('No branch is checked out here. Give a time instead, such as `--for 30m`.');
  return branch;
}

interface WaiverRequest {
  gate?: string;
  reason?: string;
  for?: string;
  branch?: boolean;
}

async function waiveGate(project: Project, gate: string, request: WaiverRequest): Promise<string> {
  const reason = await maskSecrets(request.reason?.trim() ?? '');
  if (!reason) throw new BadInput('A waiver needs a reason. Give one with --reason.');
  if (request.for === undefined && !request.branch) throw new BadInput('Say how long: `--for 30m`, or `--branch`.');
  const limit =
    request.for === undefined ? { branch: await currentBranch(project) } : { until: expiryAfter(request.for) };
  const waiver: Waiver = { gate, reason, ...limit };
  await project.grants.waive(waiver);
  const summary = describeWaiver(waiver);
  return summary + (await tryToLog(project, { kind: 'waive', gates: [gate], summary, detail: { ...waiver } }));
}

const describeCall = ({ summary }: Refusal) => terminalSafe(summary.slice(0, MAX_CALL_SHOWN));
const byName = (gates: string[]) => gates.map((gate) => `\`strut waive ${gate}\``).join(' and ');

/** For the gates of a fresh refusal, the time and the reason may be left out. */
async function waiveRefused(refusal: Refusal, gates: string[], request: WaiverRequest): Promise<string[]> {
  const time = request.branch ? undefined : (request.for ?? `${WAIVER_MINUTES}m`);
  const filled = { ...request, for: time, reason: request.reason ?? 'no reason given' };
  const lines = [
    `Waived in ${describeScope(refusal.project)}${time ? `, for ${time}` : ''}, after the refusal of: ${describeCall(refusal)}`,
  ];
  for (const gate of gates) lines.push(await waiveGate(refusal.project, gate, filled));
  return lines;
}

/** A guard has to be named, since the agent may have run into one after the refusal that the person saw. */
async function waiveLastRefusal(refusals: Refusal[], request: WaiverRequest, builtIn: readonly GateDefinition[]) {
  // An agent that tries `strut waive` itself is refused too, and that is not the refusal that is meant.
  const others = refusals.filter(({ gates }) => `${gates}` !== 'self-protect');
  const [refusal, ...rivals] = likeliestRefusals(others.length ? others : refusals);
  if (!refusal) {
    throw new BadInput(
      `Nothing was refused here in the last ${FRESH_MINUTES} minutes. Name the gate: \`strut waive GATE --for 30m --reason WHY\`.`,
    );
  }
  if (rivals.length) {
    const choices = [refusal, ...rivals].map((it) => `- ${byName(it.gates)}, for: ${describeCall(it)}`);
    throw new Refused(`Several tabs were just refused. Type this in the tab's chat, or choose:\n${choices.join('\n')}`);
  }
  const refusing = (await loadProjectGates(refusal.project, builtIn)).filter(({ id }) => refusal.gates.includes(id));
  const ids = (areGuards: boolean) => refusing.filter(({ guard = false }) => guard === areGuards).map(({ id }) => id);
  const left = ids(true).length ? [`A guard is waived only by name: ${byName(ids(true))}.`] : [];
  if (ids(false).length) return [...(await waiveRefused(refusal, ids(false), request)), ...left];
  const why = left[0] ?? 'No gate refused it, so a waiver would not help.';
  throw new Refused(`Nothing was waived. The last refusal was of: ${describeCall(refusal)}\n${why}`);
}

async function waiveNamed(project: Project, gate: string, request: WaiverRequest, builtIn: readonly GateDefinition[]) {
  const isSpelledOut = request.reason !== undefined && (request.for !== undefined || request.branch);
  const refusal = isSpelledOut ? undefined : (await freshRefusals(project)).find(({ gates }) => gates.includes(gate));
  const gates = (await loadProjectGates(refusal?.project ?? project, builtIn))
    // Of the gates that refuse nothing, only masking heeds a waiver.
    .filter(({ check, id }) => check || id === 'secret-mask')
    .map(({ id }) => id);
  if (!gates.includes(gate))
    throw new BadInput(`No gate is called ${gate}.${didYouMean(gate, gates)} There are: ${gates.join(', ')}.`);
  return refusal ? waiveRefused(refusal, [gate], request) : [await waiveGate(project, gate, request)];
}

/** Lets calls bypass the gate that is named, or else those that just refused one, for a time or on the current branch. */
export async function waive(project: Project, request: WaiverRequest, builtIn: readonly GateDefinition[]) {
  const lines = request.gate
    ? await waiveNamed(project, request.gate, request, builtIn)
    : await waiveLastRefusal(await freshRefusals(project), request, builtIn);
  return [...lines, '`strut on` ends it sooner.'].join('\n');
}
