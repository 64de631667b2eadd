import type { Project } from '../../project/project.ts';
import type { TaskRef } from '../arbiter.ts';
import { type Method, type Result, send } from './request.ts';
import type { Leases } from './s3/leases.ts';
import { type Claim, type Holder, isSame, isUnreleased } from './s3/record.ts';
import { type Settings, settingsFor } from './settings.ts';

/** How long an answer may take. A hook must have its own before the client gives up on it. */
export const PATIENCE_SECONDS = { hook: 20, command: 120 };

export const holderName = ({ instance, owner }: Holder): string => (owner ? `${instance}/${owner}` : instance);

/** A project's claims in the bucket, as seen from this machine. What they decide is audited. */
export class Fleet {
  private constructor(
    private readonly project: Project,
    readonly settings: Settings,
    private readonly seconds: number,
  ) {}

  static async open(project: Project, seconds: number, name?: string): Promise<Fleet> {
    return new Fleet(project, await settingsFor(project, name), seconds);
  }

  holder(owner: string): Holder {
    return { instance: this.settings.instance, owner };
  }

  /** Resolves to the claim that stands in the way, if one does. */
  async claim(task: TaskRef, owner: string, again: boolean): Promise<Claim | undefined> {
    const { changed, found } = await this.ask('claim', task, this.holder(owner), again);
    await this.#audit(changed ? 'granted' : 'refused', task, owner, found);
    return changed ? undefined : found;
  }

  async renew(task: TaskRef, owner: string): Promise<Result<'renew'>> {
    const outcome = await this.ask('renew', task, this.holder(owner));
    if (!outcome.changed && !isSame(outcome.found, this.holder(owner)))
      await this.#audit('lost', task, owner, outcome.found);
    return outcome;
  }

  async heartbeat(owner: string): Promise<Result<'heartbeat'>> {
    const outcome = await this.ask('heartbeat', this.holder(owner));
    for (const claim of outcome.lost) await this.#audit('lost', claim, owner, claim);
    return outcome;
  }

  async release(task: TaskRef, owner: string, how: { done?: boolean; force?: boolean }): Promise<Result<'release'>> {
    const outcome = await this.ask('release', task, this.holder(owner), how);
    if (outcome.changed) await this.#audit(how.done ? 'done' : 'released', task, owner, outcome.found);
    return outcome;
  }

  ask<Name extends Method>(method: Name, ...args: Parameters<Leases[Name]>): Promise<Result<Name>> {
    const request = { settings: this.settings, method, args };
    return send(request, this.project.workspace.caller.env, this.seconds) as Promise<Result<Name>>;
  }

  #audit(decision: string, { list, id }: TaskRef, owner: string, found?: Claim): Promise<void> {
    const by = this.holder(owner);
    const rival = found && isUnreleased(found) && !isSame(found, by) ? holderName(found) : undefined;
    return this.project.audit({
      kind: 'fleet',
      summary: `${decision} ${id} for ${holderName(by)}${rival ? `, held by ${rival}` : ''}`,
      detail: { decision, list, id, rival, bucket: this.settings.bucket, project: this.settings.project },
    });
  }
}
