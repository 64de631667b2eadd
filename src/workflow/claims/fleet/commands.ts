// What each `strut fleet` command does.

import { posix } from 'node:path';
import type { Project } from '../../../project/project.ts';
import { specFolders } from '../../../project/repo/specs/spec-folders.ts';
import { branchTasks } from '../../../project/repo/tasks/branch-tasks.ts';
import { assertHuman, isAgent } from '../../../shared/caller.ts';
import { BadInput, Refused } from '../../../shared/errors.ts';
import { maskSecrets } from '../../../shared/secrets/mask.ts';
import { ClaimTransaction } from '../claim-transaction.ts';
import { clientClaimant } from '../claimant.ts';
import type { TaskRef } from '../lease-backend.ts';
import { FLEET_TIMEOUT_SECONDS, FleetClient, holderName } from './fleet-client.ts';
import { type FleetClaim, isSameHolder, isUnreleased } from './s3/claim-record.ts';

const MAX_LENGTH = 2000;
/** Features are stored as the tasks of this made-up list, whose name cannot clash with a real file's. */
export const FEATURES_LIST = '<features>';

export interface FleetOptions {
  project?: string;
  session?: string;
  list?: string;
  done?: boolean;
  force?: boolean;
}

const toStatusRow = (claim: FleetClaim) => ({
  task: claim.id,
  list: claim.list,
  state: claim.state,
  holder: holderName(claim),
  instance: claim.instance,
  session: claim.owner,
  since: new Date(claim.since).toISOString(),
  secondsLeft: claim.secondsLeft,
});

export type FleetStatusRow = ReturnType<typeof toStatusRow>;

/** Validates a name. It is stored in a bucket that others read, so it must not hold a secret. */
async function validName(text: string, what: string): Promise<string> {
  const name = text.trim();
  if (!name || name.length > MAX_LENGTH) throw new BadInput(`The ${what} must have 1 to ${MAX_LENGTH} characters.`);
  if ((await maskSecrets(name)) !== name) throw new BadInput(`The ${what} seems to hold a secret. Leave that out.`);
  return name;
}

/** Inside a client, the owner is the tab, as for `strut tasks`. Otherwise it is '', which means the whole machine. */
async function callingTab(project: Project): Promise<string> {
  const { env } = project.caller;
  return isAgent(env) ? new ClaimTransaction(project, clientClaimant(env)).run((_, { tab }) => tab) : '';
}

export class FleetCommands {
  private constructor(
    private readonly project: Project,
    private readonly fleet: FleetClient,
    private readonly owner: string,
    private readonly options: FleetOptions,
  ) {}

  static async open(project: Project, options: FleetOptions): Promise<FleetCommands> {
    const name = options.project === undefined ? undefined : await validName(options.project, 'project');
    const owner =
      options.session === undefined ? await callingTab(project) : await validName(options.session, 'session');
    const fleet = await FleetClient.open(project, FLEET_TIMEOUT_SECONDS.command, name);
    return new FleetCommands(project, fleet, owner, options);
  }

  async claim(name: string) {
    return this.#claim(await this.#task(name));
  }

  async claimFeature(name: string) {
    return this.#claim(await this.#feature(name));
  }

  /** Releases the task of this name or, failing that, the feature. */
  async release(name: string) {
    const { done = false, force } = this.options;
    if (force) assertHuman(this.project.caller.env, 'strut fleet release --force');
    const seen: FleetClaim[] = [];
    for (const task of [await this.#task(name), await this.#feature(name)]) {
      const { changed, found } = await this.fleet.release(task, this.owner, { done, force });
      if (changed) return { task: task.id, list: task.list, released: true, done };
      if (found) seen.push(found);
    }
    const other = seen.find(isUnreleased);
    if (other) {
      const heldBy = `${JSON.stringify(other.id)} is held by ${JSON.stringify(holderName(other))}.`;
      throw new Refused(`${heldBy} Next: its holder releases it, or a person adds --force`);
    }
    const own = seen.find((claim) => isSameHolder(claim, this.fleet.holder(this.owner)));
    if (!own) throw new Refused(`Nobody holds ${JSON.stringify(name)}. Next: see \`strut fleet status\``);
    return { task: own.id, list: own.list, released: false, done: own.state === 'done' };
  }

  async heartbeat(name?: string): Promise<{ renewed: string[]; lost: { task: string; holder?: string }[] }> {
    const lostTo = (task: string, claim?: FleetClaim) => ({
      task,
      holder: claim?.state === 'held' ? holderName(claim) : undefined,
    });
    if (name === undefined) {
      const { renewed, lost } = await this.fleet.heartbeat(this.owner);
      return { renewed: renewed.map(({ id }) => id), lost: lost.map((claim) => lostTo(claim.id, claim)) };
    }
    const task = await this.#task(name);
    const { changed, found } = await this.fleet.renew(task, this.owner);
    return changed ? { renewed: [task.id], lost: [] } : { renewed: [], lost: [lostTo(task.id, found)] };
  }

  async status() {
    const claims = (await this.fleet.request('claims')).map(toStatusRow);
    const order = new Intl.Collator('en', { numeric: true }).compare;
    claims.sort((a, b) => order(a.list, b.list) || order(a.task, b.task));
    return { project: this.fleet.settings.project, claims };
  }

  async metrics() {
    return { project: this.fleet.settings.project, ...(await this.fleet.request('metrics')) };
  }

  async #claim(task: TaskRef) {
    const other = await this.fleet.claim(task, this.owner, true);
    return {
      task: task.id,
      list: task.list,
      granted: !other,
      holder: holderName(other ?? this.fleet.holder(this.owner)),
      secondsLeft: other?.secondsLeft ?? this.fleet.settings.leaseSeconds,
    };
  }

  /** Looks the id up in the branch's task list, as `strut tasks` does. Other names go under the default list. */
  async #task(text: string): Promise<TaskRef> {
    const id = await validName(text, 'task');
    if (this.options.list !== undefined)
      return { list: posix.normalize(await validName(this.options.list, 'list')), id };
    const list = await branchTasks(this.project.checkout);
    const task = list?.tasks.find((one) => one.id.toUpperCase() === id.toUpperCase());
    if (list && task) return { list: list.path, id: task.id };
    return { list: posix.normalize(this.project.policy.tasks.files[0] ?? 'TODO.md'), id };
  }

  /** `specs/001-auth/` is the feature `001-auth`. */
  async #feature(text: string): Promise<TaskRef> {
    const name = await validName(text, 'feature');
    const path = posix.join(name, '.');
    const isSpec = specFolders(this.project.policy).named.includes(posix.dirname(path));
    return { list: FEATURES_LIST, id: isSpec ? posix.basename(path) : name };
  }
}
