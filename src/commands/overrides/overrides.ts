// `off`, `on` and `waive`. Each returns the text to show, and works even if the policy or the database is broken.
import { activeOverrides, applicableGrants, describeWaiver } from '../../project/active-overrides.ts';
import type { Project } from '../../project/project.ts';
import type { AuditEntry } from '../../project/store/audit-record.ts';
import { Grants, type Waiver } from '../../project/store/grants.ts';
import { didYouMean } from '../../shared/did-you-mean.ts';
import { BadInput, Refused } from '../../shared/errors.ts';
import { maskSecrets } from '../../shared/secrets/mask.ts';
import { plural } from '../../shared/text.ts';
import { DAY_MS, parseDuration } from '../../shared/time.ts';

const MAX_DAYS = 30;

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

export interface WaiverRequest {
  gate: string;
  reason: string;
  for?: string;
  branch?: boolean;
}

/** Lets calls bypass one gate, for a time or on the current branch. `gates` are the ids that can be waived. */
export async function waiveGate(project: Project, request: WaiverRequest, gates: string[]): Promise<string> {
  const { gate } = request;
  if (!gates.includes(gate)) {
    throw new BadInput(`No gate is called ${gate}.${didYouMean(gate, gates)} There are: ${gates.join(', ')}.`);
  }
  const reason = await maskSecrets(request.reason.trim());
  if (!reason) throw new BadInput('A waiver needs a reason. Give one with --reason.');
  if (request.for === undefined && !request.branch) throw new BadInput('Say how long: `--for 30m`, or `--branch`.');
  const limit =
    request.for === undefined ? { branch: await currentBranch(project) } : { until: expiryAfter(request.for) };
  const waiver: Waiver = { gate, reason, ...limit };
  await project.grants.waive(waiver);
  const summary = describeWaiver(waiver);
  const logWarning = await tryToLog(project, { kind: 'waive', gates: [gate], summary, detail: { ...waiver } });
  return `${summary}\n\`strut on\` ends it sooner.${logWarning}`;
}
