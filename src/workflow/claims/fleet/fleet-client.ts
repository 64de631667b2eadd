import type { Project } from '../../../project/project.ts';
import type { TaskRef } from '../lease-backend.ts';
import { type FleetMethod, type FleetResult, sendFleetRequest } from './request.ts';
import { type FleetClaim, isSameHolder, isUnreleased, type LeaseHolder } from './s3/claim-record.ts';
import type { LeaseUpdate, S3Leases } from './s3/leases.ts';
import { type FleetSettings, resolveFleetSettings } from './settings.ts';

/** How long to wait for the bucket. A hook must be able to reply before the client's own hook timeout. */
export const FLEET_TIMEOUT_SECONDS = { hook: 20, command: 120 };

export const holderName = ({ instance, owner }: LeaseHolder): string => (owner ? `${instance}/${owner}` : instance);

/** Reads and changes one project's claims in the bucket, and writes each decision to the audit log. */
export class FleetClient {
  private constructor(
    private readonly project: Project,
    readonly settings: FleetSettings,
    private readonly seconds: number,
  ) {}

  static async open(project: Project, seconds: number, name?: string): Promise<FleetClient> {
    return new FleetClient(project, await resolveFleetSettings(project, name), seconds);
  }

  holder(owner: string): LeaseHolder {
    return { instance: this.settings.instance, owner };
  }

  /** Resolves to undefined if the task is granted, else to the existing claim on it. */
  async claim(task: TaskRef, owner: string, evenIfDone: boolean): Promise<FleetClaim | undefined> {
    const { changed, found } = await this.request('claim', task, this.holder(owner), evenIfDone);
    await this.#audit(changed ? 'granted' : 'refused', task, owner, found);
    return changed ? undefined : found;
  }

  async renew(task: TaskRef, owner: string): Promise<LeaseUpdate> {
    const outcome = await this.request('renew', task, this.holder(owner));
    if (!outcome.changed && !isSameHolder(outcome.found, this.holder(owner)))
      await this.#audit('lost', task, owner, outcome.found);
    return outcome;
  }

  async heartbeat(owner: string): Promise<FleetResult<'heartbeat'>> {
    const outcome = await this.request('heartbeat', this.holder(owner));
    for (const claim of outcome.lost) await this.#audit('lost', claim, owner, claim);
    return outcome;
  }

  async release(task: TaskRef, owner: string, how: { done?: boolean; force?: boolean }): Promise<LeaseUpdate> {
    const outcome = await this.request('release', task, this.holder(owner), how);
    if (outcome.changed) await this.#audit(how.done ? 'done' : 'released', task, owner, outcome.found);
    return outcome;
  }

  request<Name extends FleetMethod>(method: Name, ...args: Parameters<S3Leases[Name]>): Promise<FleetResult<Name>> {
    const request = { settings: this.settings, method, args };
    return sendFleetRequest(request, this.project.caller.env, this.seconds) as Promise<FleetResult<Name>>;
  }

  #audit(decision: string, { list, id }: TaskRef, owner: string, found?: FleetClaim): Promise<void> {
    const by = this.holder(owner);
    const rival = found && isUnreleased(found) && !isSameHolder(found, by) ? holderName(found) : undefined;
    return this.project.audit({
      kind: 'fleet',
      summary: `${decision} ${id} for ${holderName(by)}${rival ? `, held by ${rival}` : ''}`,
      detail: { decision, list, id, rival, bucket: this.settings.bucket, project: this.settings.project },
    });
  }
}
