// `off`, `on` and `waive`. Each gives the text to show, and needs neither the policy nor the database.
import { BadInput, Refused } from '../base/errors.ts';
import { plural } from '../base/text.ts';
import { didYouMean } from '../config/nearest.ts';
import type { Project } from '../project/project.ts';
import { describeWaiver, grantsOver, standingOf } from '../project/standing.ts';
import { maskSecrets } from '../secrets/mask.ts';
import { Grants, type Waiver } from '../store/grants.ts';

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const DURATION_PART = /(\d+(?:\.\d+)?) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?|rs?)?|d(?:ays?)?)/gi;
const MAX_DAYS = 30;

const everywhere = (project: Project) => new Grants(project.workspace.store.dir);

const placeOf = ({ checkout, root }: Project) => (checkout ? `${root} and its other worktrees` : root);

export async function turnOff(project: Project, all: boolean): Promise<string> {
  await (all ? everywhere(project) : project.grants).turnOff();
  const outcome = all
    ? 'strut is off everywhere, the guards and the audit log too.'
    : `strut is off in ${placeOf(project)}. The guards and the audit log stay on.`;
  // The way out must not depend on the log, which may be the very thing that is broken.
  const unlogged = await project.audit({ kind: 'off', summary: outcome, detail: { all } }).then(
    () => '',
    (error: Error) => ` This could not be logged: ${error.message}`,
  );
  return `${outcome} \`strut on\` ends this.${unlogged}`;
}

export async function turnOn(project: Project): Promise<string> {
  const { off, waivers } = standingOf(project);
  for (const grants of [everywhere(project), ...grantsOver(project)]) grants.turnOn();
  const ended = waivers.length ? ` Ended ${plural(waivers.length, 'waiver')}.` : '';
  const outcome = `strut ${off ? 'is on again' : 'is on'}.${ended}`;
  await project.audit({ kind: 'on', summary: outcome, detail: { was: off, waivers } });
  return outcome;
}

function endOf(duration: string): string {
  const ms = [...duration.matchAll(DURATION_PART)].reduce(
    (sum, [, count, unit = '']) => sum + Number(count) * (UNIT_MS[unit.charAt(0).toLowerCase()] ?? 0),
    0,
  );
  if (!ms || duration.replace(DURATION_PART, '').trim()) {
    throw new BadInput(`--for takes a time such as 30m, 2h or 1d, not ${duration}.`);
  }
  if (ms > MAX_DAYS * 86_400_000) {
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

export async function waive(project: Project, request: WaiverRequest, gates: string[]): Promise<string> {
  const { gate } = request;
  if (!gates.includes(gate)) {
    throw new BadInput(`No gate is called ${gate}.${didYouMean(gate, gates)} There are: ${gates.join(', ')}.`);
  }
  const reason = await maskSecrets(request.reason.trim());
  if (!reason) throw new BadInput('A waiver needs a reason. Give one with --reason.');
  if (request.for === undefined && !request.branch) throw new BadInput('Say how long: `--for 30m`, or `--branch`.');
  const span = request.for === undefined ? { branch: await currentBranch(project) } : { until: endOf(request.for) };
  const waiver: Waiver = { gate, reason, ...span };
  await project.grants.waive(waiver);
  await project.audit({ kind: 'waive', gates: [gate], summary: describeWaiver(waiver), detail: { ...waiver } });
  return `${describeWaiver(waiver)}\n\`strut on\` ends it sooner.`;
}
