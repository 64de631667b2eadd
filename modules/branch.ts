import type { ChangeSet } from '../src/effects/timeline/changes.ts';
import { type CheckContext, defineGate, refuse } from '../src/engine/gate.ts';
import type { Checkout } from '../src/project/repo/checkout.ts';
import { specFinder } from '../src/project/repo/specs/spec-finder.ts';
import { fileStem } from '../src/project/repo/test-path.ts';
import { run } from '../src/shared/problem.ts';
import { sample } from '../src/shared/text.ts';
import { onlyLogs, scratchHint } from './behaviour-change.ts';
import { isReleasePush } from './release-push.ts';

async function toWorkBranch({ project, workflow, claims }: CheckContext, checkout: Checkout, topic: string) {
  const branch = (await workflow())?.branch ?? (await specFinder(checkout).branchNameFor(topic));
  const aside = `${run('strut', 'branch', branch, '--worktree')} and do the rest there, as another session is editing this checkout`;
  return {
    next: (await claims.otherEditingSession()) ? aside : run('strut', 'branch', branch),
    more: { assuming: { kind: 'switch', path: project.root, branch } } as const,
  };
}

async function firstBesidesLogging({ event }: CheckContext, { checkout, files }: Required<ChangeSet>) {
  for (const file of files) if (!(await onlyLogs(event, checkout, file))) return file;
}

async function changeOnProtected(context: CheckContext) {
  for (const changes of await context.changesTo('source', 'test')) {
    const { via, checkout, files } = changes;
    const { name, isProtected } = await checkout.branch();
    if (name && !isProtected) continue;

    const first = await firstBesidesLogging(context, changes);
    if (via === 'edit' && !first) continue;
    const paths = files.slice(first ? files.indexOf(first) : 0).map(({ path }) => path);
    const { light, light_lines } = context.project.policy.branches;
    const where = name ? `${name} is protected` : 'HEAD is detached';
    const shortcut = light[0] ? `; ${light[0]}NAME needs no spec for up to ${light_lines} lines` : '';
    const { next, more } = await toWorkBranch(context, checkout, fileStem(paths[0] ?? ''));
    const verb = via === 'commit' ? 'be committed' : 'change';
    const problem = `${where}, so ${sample(paths)} cannot ${verb} here. Work on a branch (any name will do${shortcut}).`;
    const hint = first
      ? await scratchHint(context, changes, first)
      : ' Only lines that log differ: if they were for debugging, take them out.';
    return refuse(problem + hint, next, { ...more, places: [{ path: paths[0] }] });
  }
}

async function pushToProtected(context: CheckContext) {
  for (const plan of await context.pushes()) {
    const { checkout, remote, updates } = plan;
    const hits = updates.filter(({ updatesProtectedBranch }) => updatesProtectedBranch);
    const [hit] = hits;
    if (!hit || (hits.length === 1 && (await isReleasePush(context.effects, plan, hit)))) continue;
    const target = `${hit.branch ?? 'That branch'} on ${remote} is protected`;
    if (!hit.commit) return refuse(`${target}, and cannot be deleted.`, 'leave it, or ask the person');
    const { name, isProtected } = await checkout.branch();
    const push = run('git', 'push', '-u', remote, 'HEAD');
    const next =
      name && !isProtected ? push : `${(await toWorkBranch(context, checkout, 'change')).next}, then ${push}`;
    return refuse(`${target}: work reaches it through a pull request.`, `${next}, and open one`);
  }
}

export default defineGate({
  id: 'branch',
  description: 'Source and tests change on a work branch, and reach a protected one through a pull request.',
  on: ['PreToolUse'],
  keepsOrder: true,
  ci: 'direct commits',
  probe: { description: 'source on main', stage: 'on main', call: { write: 'src/cart.js' } },
  check: async (context) => (await changeOnProtected(context)) ?? pushToProtected(context),
});
