import type { Project } from '../../project/project.ts';
import type { AuditRecord } from '../../project/store/audit-record.ts';
import type { EventFilter } from '../../project/store/event-filter.ts';
import { eventsNewestFirst } from '../../project/store/query.ts';
import type { Workspace } from '../../project/workspace.ts';
import { statOf } from '../../shared/files.ts';

function* concat<Item>(streams: Iterable<Item>[]): Generator<Item> {
  for (const stream of streams) yield* stream;
}

/** The projects and the period that a report covers. */
export class ReportScope {
  readonly now = Date.now();

  constructor(
    readonly workspace: Workspace,
    readonly currentProject: Project,
    /** Undefined in a report on all projects. */
    readonly roots: string[] | undefined,
    readonly since: number | undefined,
  ) {}

  /** One audit log filter for each root. */
  filters(more: EventFilter = {}): EventFilter[] {
    return (this.roots ?? [undefined]).map((project) => ({ project, since: this.since, until: this.now + 1, ...more }));
  }

  /** The matching entries, root by root, with each root's newest first. */
  async records(filter: EventFilter): Promise<Iterable<AuditRecord>> {
    return concat(await this.recordsByRoot(filter));
  }

  recordsByRoot(filter: EventFilter): Promise<Iterable<AuditRecord>[]> {
    return Promise.all(this.filters(filter).map((one) => eventsNewestFirst(this.workspace.store, one)));
  }

  /** Undefined if the folder is gone, or is no longer the root of a project. */
  async projectAt(root: string | undefined): Promise<Project | undefined> {
    const project = root && statOf(root)?.isDirectory() ? await this.workspace.projectAt(root) : undefined;
    return project?.root === root ? project : undefined;
  }
}

/** Counts any number of items, but keeps only the newest `limit` in memory. */
export class NewestItems<Item extends { time: number }> {
  total = 0;
  #items: Item[] = [];

  constructor(private readonly limit: number) {}

  add(item: Item): void {
    this.total++;
    if (this.#items.push(item) > 4 * this.limit) this.#items = this.items;
  }

  get items(): Item[] {
    return this.#items.sort((a, b) => b.time - a.time).slice(0, this.limit);
  }
}

export const recordTime = ({ time }: AuditRecord): number => Date.parse(time);

/** A field of an entry's detail, if it is text. */
export function detailString({ detail }: AuditRecord, field: string): string | undefined {
  const value = detail?.[field];
  return typeof value === 'string' ? value : undefined;
}
