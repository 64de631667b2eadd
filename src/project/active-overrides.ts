// The overrides, `strut off` and waivers, that apply to a project now.
import { ancestors } from '../shared/files.ts';
import type { Project } from './project.ts';
import { Grants, type Waiver } from './store/grants.ts';

export interface ActiveOverrides {
  off: 'here' | 'everywhere' | null;
  waivers: Waiver[];
}

/** A plain folder has no fixed root, so a grant for one covers the plain folders beneath it. */
export function applicableGrants({ checkout, grants, root, store }: Project): Grants[] {
  return checkout ? [grants] : [...ancestors(root)].map((dir) => new Grants(store.dir, dir));
}

export function activeOverrides(project: Project): ActiveOverrides {
  const grants = applicableGrants(project);
  const here = grants.some(({ isOff }) => isOff) ? 'here' : null;
  return {
    off: new Grants(project.store.dir).isOff ? 'everywhere' : here,
    waivers: grants.flatMap((granted) => granted.waivers()),
  };
}

/** The waiver that covers a gate. One for a branch applies only if HEAD and every branch that the call `entered` are that branch. */
export async function waiverFor(project: Project, gate: string, entered: (string | undefined)[]) {
  const waivers = activeOverrides(project).waivers.filter((waiver) => waiver.gate === gate);
  if (!waivers.length) return undefined;
  const head = await project.checkout?.worktree.head().catch(() => undefined);
  return waivers.find(({ branch }) => !branch || [head?.branch, ...entered].every((name) => name === branch));
}

export const describeWaiver = ({ gate, branch, until, reason }: Waiver): string =>
  `${gate} is waived ${branch ? `on branch ${branch}` : `until ${until}`}: ${reason}`;
