import { statOf } from '../base/files.ts';
import type { Project } from '../project/project.ts';
import type { Workspace } from '../project/workspace.ts';
import { type EventFilter, newestEvents } from '../store/query.ts';
import type { AuditRecord } from '../store/record.ts';
import { loggedRoots } from './roots.ts';

/** The part of the log that a report covers. */
export class Scope {
  readonly now = Date.now();

  private constructor(
    readonly workspace: Workspace,
    readonly here: Project,
    /** Absent for every project. */
    readonly roots: string[] | undefined,
    readonly since: number | undefined,
  ) {}

  static async of(workspace: Workspace, { all, since }: { all?: boolean; since?: number }): Promise<Scope> {
    const here = await workspace.here();
    return new Scope(workspace, here, all ? undefined : loggedRoots(here), since);
  }

  /** One for each root. */
  filters(more: EventFilter = {}): EventFilter[] {
    return (this.roots ?? [undefined]).map((project) => ({ project, since: this.since, until: this.now + 1, ...more }));
  }

  /** For each root, its entries, newest first. */
  streams(filter: EventFilter): Promise<Iterable<AuditRecord>[]> {
    return Promise.all(this.filters(filter).map((one) => newestEvents(this.workspace.store, one)));
  }

  /** Undefined where the folder is gone. */
  async projectAt(root: string | undefined): Promise<Project | undefined> {
    const project = root && statOf(root)?.isDirectory() ? await this.workspace.projectAt(root) : undefined;
    return project?.root === root ? project : undefined;
  }
}

/** The newest few of any number of items. */
export class Newest<Item extends { time: number }> {
  total = 0;
  #items: Item[] = [];

  constructor(private readonly most: number) {}

  add(item: Item): void {
    this.total++;
    if (this.#items.push(item) > 4 * this.most) this.#items = this.items;
  }

  get items(): Item[] {
    return this.#items.sort((a, b) => b.time - a.time).slice(0, this.most);
  }
}

export const timeOf = ({ time }: AuditRecord): number => Date.parse(time);

/** A field of an entry's detail, if it is text. */
export function detailOf({ detail }: AuditRecord, field: string): string | undefined {
  const value = detail?.[field];
  return typeof value === 'string' ? value : undefined;
}
