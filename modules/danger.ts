import { type Context, defineModule, type Finding, plural, refuse, run } from 'strut/module';

const NARROWER = 'delete only the files that you made, or ask the person to do it';

function deletions({ effects, stakeOf }: Context): Finding[] {
  const removed = effects.flatMap((effect) => {
    if (effect.kind === 'move') return [{ kind: 'delete' as const, path: effect.from }];
    return effect.kind === 'delete' ? [effect] : [];
  });
  const stake = stakeOf(removed);
  return stake ? [refuse(`This would delete ${stake}.`, NARROWER)] : [];
}

async function lostCommits({ steps }: Context): Promise<Finding[]> {
  const findings: Finding[] = [];
  const merged = new Set<string | undefined>();
  for (const { effect, checkout } of await steps()) {
    if (effect.kind === 'merge') merged.add(effect.revision);
    if (effect.kind !== 'delete-branch' || merged.has(effect.branch)) continue;
    const count = await checkout.worktree.commitsOnlyOn(effect.branch);
    if (!count) continue;
    findings.push(
      refuse(
        `Branch ${effect.branch} has ${plural(count, 'commit')} that no remote and no other branch has.`,
        `${run('git', 'branch', '-m', effect.branch, `archive/${effect.branch}`)} to set it aside, or push it first`,
      ),
    );
  }
  return findings;
}

async function rewrittenHistory({ pushes }: Context): Promise<Finding[]> {
  const hit = (await pushes())
    .flatMap(({ lease, updates }) => (lease ? updates : []))
    .find(({ hitsProtected }) => hitsProtected);
  return hit
    ? [refuse(`This would rewrite the history of ${hit.branch}, which is protected.`, 'push a work branch instead')]
    : [];
}

export default defineModule({
  id: 'danger',
  description: 'No command destroys work or skips a safeguard.',
  on: ['PreToolUse'],
  guard: true,
  async check(context) {
    const byForm = context.effects.flatMap((effect) =>
      effect.kind === 'hazard' ? refuse(effect.harm, effect.instead) : [],
    );
    const found = [...byForm, ...deletions(context)];
    return found.length ? found : [...(await lostCommits(context)), ...(await rewrittenHistory(context))];
  },
});
