import type { Project } from '../../project/project.ts';
import type { AuditRecord } from '../../project/store/audit-record.ts';
import { type EventFilter, eventsNewestFirst } from '../../project/store/query.ts';
import type { Workspace } from '../../project/workspace.ts';
import { statOf } from '../../shared/files.ts';
import { projectLogRoots } from './roots.ts';

/** The part of the log that a report covers. */
export class ReportScope {
  readonly now = Date.now();

  private constructor(
    readonly workspace: Workspace,
    readonly currentProject: Project,
    /** Absent for every project. */
    readonly roots: string[] | undefined,
    readonly since: number | undefined,
  ) {}

  static async of(workspace: Workspace, { all, since }: { all?: boolean; since?: number }): Promise<ReportScope> {
    const here = await workspace.currentProject();
    return new ReportScope(workspace, here, all ? undefined : projectLogRoots(here), since);
  }

  /** One for each root. */
  filters(more: EventFilter = {}): EventFilter[] {
    return (this.roots ?? [undefined]).map((project) => ({ project, since: this.since, until: this.now + 1, ...more }));
  }

  /** For each root, its entries, newest first. */
  recordsByRoot(filter: EventFilter): Promise<Iterable<AuditRecord>[]> {
    return Promise.all(this.filters(filter).map((one) => eventsNewestFirst(this.workspace.store, one)));
  }

  /** Undefined where the folder is gone. */
  async projectAt(root: string | undefined): Promise<Project | undefined> {
    const project = root && statOf(root)?.isDirectory() ? await this.workspace.projectAt(root) : undefined;
    return project?.root === root ? project : undefined;
  }
}

/** The newest few of any number of items. */
export class NewestItems<Item extends { time: number }> {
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

export const recordTime = ({ time }: AuditRecord): number => Date.parse(time);

/** A field of an entry's detail, if it is text. */
export function detailString({ detail }: AuditRecord, field: string): string | undefined {
  const value = detail?.[field];
  return typeof value === 'string' ? value : undefined;
}
