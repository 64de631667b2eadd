import { defineGate, refuse } from '../src/engine/gate.ts';
import { run } from '../src/shared/problem.ts';

export default defineGate({
  id: 'remote-tracking',
  description: 'Source changes on a branch that has an upstream of its own name.',
  on: ['PreToolUse'],
  ci: false,
  probe: { description: 'source on a branch with no upstream', stage: 'new branch', call: { write: 'src/cart.js' } },
  async check({ changesTo }) {
    for (const { via, checkout } of await changesTo('source')) {
      if (via === 'commit') continue;
      const { name, isProtected, remote, tracks } = await checkout.branch();
      if (!name || isProtected || !remote || tracks) continue;
      const problem = `Branch ${name} does not track ${remote}/${name}. It need not be pushed yet.`;
      return refuse(problem, run('strut', 'branch', name));
    }
  },
});
