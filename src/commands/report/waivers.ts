// Each time that a person waived a gate, agreed to `strut no-test` or switched strut off.

import { activeOverrides } from '../../project/active-overrides.ts';
import type { Project } from '../../project/project.ts';
import { grantedNoTestReason } from '../../project/repo/no-test.ts';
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

/** Each is shown as a waiver of a gate called `no-test`. */
async function noTestsInForce(project: Project): Promise<Waiver[]> {
  const { checkout, grants } = project;
  const inForce: Waiver[] = [];
  for (const branch of new Set(grants.noTests().map(({ name }) => name))) {
    const reason = checkout && (await grantedNoTestReason(project, await checkout.withBranch(branch), branch));
    if (reason) inForce.push({ gate: 'no-test', reason, branch });
  }
  return inForce;
}

async function waiversInForce(project: Project): Promise<WaiverView[]> {
  const { off, waivers } = activeOverrides(project);
  const granted = [
    ...(off ? [{ everywhere: off === 'everywhere' }] : []),
    ...waivers,
    ...(await noTestsInForce(project)),
  ];
  return granted.map((grant) => ({ ...grant, project: project.root, inForce: true }));
}

/** Those in force come first. */
export async function buildWaiversView(scope: ReportScope, projects: Project[]) {
  const logged = new NewestItems<WaiverView & { time: number }>(MAX_WAIVERS);
  for (const kind of ['waive', 'no-test', 'off']) {
    for (const record of await scope.records({ kind })) {
      const [gate, reason, until, branch] = FIELDS.map((field) => detailString(record, field));
      const about = { time: recordTime(record), project: record.project, everywhere: record.detail?.all === true };
      logged.add({ gate: kind === 'no-test' ? kind : gate, reason, until, branch, ...about, inForce: false });
    }
  }
  const past = logged.items;
  const loggedProjects = await Promise.all(past.map(({ project }) => scope.projectAt(project)));
  // The worktrees of a repository share their waivers, so only the first of each is read.
  const repositories = [...loggedProjects.flatMap((it) => it ?? []), ...projects].filter(
    ({ grants }, at, all) => all.findIndex((other) => other.grants.scope === grants.scope) === at,
  );
  const granted = (await Promise.all(repositories.map(waiversInForce))).flat();
  const inForce = new Map(granted.map((waiver) => [keyOf(waiver), waiver]));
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
