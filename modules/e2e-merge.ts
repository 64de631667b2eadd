import {
  type Checkout,
  type Context,
  defineModule,
  type Finding,
  type GitStep,
  isKnown,
  refuse,
  run,
} from 'strut/module';

type Merge = Extract<GitStep['effect'], { kind: 'merge' }>;

/** The branch's own upstream, on any remote, or commits that it holds already. */
async function bringsNothingNew(checkout: Checkout, target: string, revision: string): Promise<boolean> {
  const remotes = await checkout.worktree.remotes();
  const name = revision.replace(/^(refs\/)?(remotes|heads)\//, '');
  if (/^(\S*@\{u(pstream)?\}|FETCH_HEAD)$/i.test(name) && !(await checkout.resolve(name))) return true;
  if (remotes.some((remote) => name === `${remote}/${target}`)) return true;
  if (checkout.commitsOn(name)) return false;
  const commit = await checkout.resolve(revision);
  const tips = await Promise.all(
    [target, ...remotes.map((remote) => `${remote}/${target}`)].map((tip) => checkout.resolve(tip)),
  );
  return (
    commit !== undefined &&
    (await checkout.worktree.mergeBase(
      commit,
      tips.filter((tip) => tip !== undefined),
    )) === commit
  );
}

async function judge(
  { checks, project }: Context,
  checkout: Checkout,
  { revision, into }: Merge,
): Promise<Finding | undefined> {
  const here = await checkout.branch();
  const target = into === 'default' ? undefined : (into?.branch ?? here.name);
  if (into !== 'default') {
    const guarded = target && (await checkout.isProtected(target)) && (await checkout.resolve(target));
    if (!target || !guarded || (await bringsNothingNew(checkout, target, revision ?? 'HEAD'))) return;
  }
  const verb = (await checks.commandsFor('e2e')).length ? 'e2e' : 'test';
  if (!(await checks.commandsFor(verb)).length) return;
  const verify = run('strut', 'verify', verb);
  if (!revision && here.isProtected) {
    const problem = 'strut cannot tell from here what code that pull request holds.';
    return refuse(problem, `check out its branch, ${verify}, and merge it from there`);
  }

  const source = revision && revision !== 'HEAD' ? revision : (here.name ?? 'HEAD');
  // What is checked out now is judged as it stands, where the merge is to take it as it stands.
  const isCheckedOut = source === (await project.checkout?.branch())?.name;
  const asItStands = isCheckedOut && (into === 'default' || checkout.commitsOn(source));
  const commit = asItStands
    ? undefined
    : ((await checkout.resolve(source)) ?? (await checkout.resolve(`${here.remote}/${source}`)));
  const editsFirst = [...checkout.pending.files.keys()].some(
    (path) => !['docs', 'spec'].includes(checkout.classOf(path)),
  );
  const isSettled = asItStands ? !editsFirst : commit !== undefined && !checkout.commitsOn(source);
  const state = isSettled ? (await checks.standing(verb, commit)).state : 'never-run';
  if (state === 'passed') return;

  const why =
    { failed: 'its last run failed', stale: 'the code has changed since the last run' }[state as string] ??
    'none is recorded';
  const name = isKnown(source) ? source : 'that branch';
  const problem = `Merging ${name} into ${target ?? 'a protected branch'} needs a green \`strut verify ${verb}\` for its code, and ${why}.`;
  if (asItStands) return refuse(problem, `${verify}, then merge in a command of its own`);
  if (isCheckedOut) return refuse(problem, `commit all your changes, ${verify}, then merge in a command of its own`);
  const enter = (await checkout.hasBranch(source)) ? run('git', 'switch', source) : `check out ${name}`;
  return refuse(problem, `${enter}, then ${verify}, then come back and merge`);
}

export default defineModule({
  id: 'e2e-merge',
  description: 'Code reaches a protected branch only after strut has seen its end-to-end tests pass.',
  on: ['PreToolUse'],
  async check(context) {
    for (const { effect, checkout } of await context.steps()) {
      const finding = effect.kind === 'merge' && (await judge(context, checkout, effect));
      if (finding) return finding;
    }
  },
});
