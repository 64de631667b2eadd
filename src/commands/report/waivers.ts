// Each time that a person waived a gate or switched strut off.

import { activeOverrides } from '../../project/active-overrides.ts';
import type { Project } from '../../project/project.ts';
import type { Waiver } from '../../project/store/grants.ts';
import { detailString, NewestItems, type ReportScope, recordTime } from './scope.ts';

const MAX_WAIVERS = 30;
const FIELDS = ['gate', 'reason', 'until', 'branch'];

/** One without a `gate` stands for `strut off`. */
export interface WaiverView extends Partial<Waiver> {
  /** Absent if it is in force but was granted before the report's period. */
  time?: number;
  project?: string;
  everywhere?: boolean;
  inForce: boolean;
}

export type WaiversView = Awaited<ReturnType<typeof buildWaiversView>>;

const keyOf = ({ gate, reason, until, branch, everywhere, project }: WaiverView) =>
  JSON.stringify(gate ? [gate, reason, until, branch] : [everywhere || project]);

function waiversInForce(project: Project): WaiverView[] {
  const { off, waivers } = activeOverrides(project);
  const granted = off ? [{ everywhere: off === 'everywhere' }, ...waivers] : waivers;
  return granted.map((grant) => ({ ...grant, project: project.root, inForce: true }));
}

/** Those in force come first. */
export async function buildWaiversView(scope: ReportScope, projects: Project[]) {
  const logged = new NewestItems<WaiverView & { time: number }>(MAX_WAIVERS);
  for (const kind of ['waive', 'off']) {
    for (const record of await scope.records({ kind })) {
      const [gate, reason, until, branch] = FIELDS.map((field) => detailString(record, field));
      const about = { time: recordTime(record), project: record.project, everywhere: record.detail?.all === true };
      logged.add({ gate, reason, until, branch, ...about, inForce: false });
    }
  }
  const past = logged.items;
  const loggedProjects = await Promise.all(past.map(({ project }) => scope.projectAt(project)));
  // The worktrees of a repository share their waivers, so only the first of each is read.
  const repositories = [...loggedProjects.flatMap((it) => it ?? []), ...projects].filter(
    ({ grants }, at, all) => all.findIndex((other) => other.grants.scope === grants.scope) === at,
  );
  const inForce = new Map(repositories.flatMap(waiversInForce).map((waiver) => [keyOf(waiver), waiver]));
  const current = [...inForce].map(([key, waiver]): WaiverView => {
    const at = past.findIndex((it) => keyOf(it) === key);
    return at < 0 ? waiver : { ...past.splice(at, 1)[0], inForce: true };
  });
  return {
    total: logged.total + current.filter(({ time }) => !time).length,
    inForce: current.length,
    latest: [...current, ...past].slice(0, MAX_WAIVERS),
  };
}
