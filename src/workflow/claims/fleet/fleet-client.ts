import type { Project } from '../../../project/project.ts';
import type { TaskRef } from '../lease-backend.ts';
import { type FleetMethod, type FleetResult, sendFleetRequest } from './request.ts';
import { type FleetClaim, isSameHolder, isUnreleased, type LeaseHolder } from './s3/claim-record.ts';
import type { S3Leases } from './s3/leases.ts';
import { type FleetSettings, resolveFleetSettings } from './settings.ts';

/** How long an answer may take. A hook must have its own before the client gives up on it. */
export const FLEET_TIMEOUT_SECONDS = { hook: 20, command: 120 };

export const holderName = ({ instance, owner }: LeaseHolder): string => (owner ? `${instance}/${owner}` : instance);

/** A project's claims in the bucket, as seen from this machine. What they decide is audited. */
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

  /** Resolves to the claim that stands in the way, if one does. */
  async claim(task: TaskRef, owner: string, again: boolean): Promise<FleetClaim | undefined> {
    const { changed, found } = await this.request('claim', task, this.holder(owner), again);
    await this.#audit(changed ? 'granted' : 'refused', task, owner, found);
    return changed ? undefined : found;
  }

  async renew(task: TaskRef, owner: string): Promise<FleetResult<'renew'>> {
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

  async release(
    task: TaskRef,
    owner: string,
    how: { done?: boolean; force?: boolean },
  ): Promise<FleetResult<'release'>> {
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
