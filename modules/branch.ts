import { defineModule, refuse, run, sample, stemOf } from 'strut/module';

export default defineModule({
  id: 'branch',
  description: 'Source and tests change on a work branch, never on a protected one.',
  on: ['PreToolUse'],
  async check({ changesTo, project, workflow }) {
    for (const { checkout, files } of await changesTo('source', 'test')) {
      const { name, isProtected } = await checkout.branch();
      if (name && !isProtected) continue;

      const paths = files.map(({ path }) => path);
      const branch = (await workflow())?.branch ?? (await checkout.specs.branchNameFor(stemOf(paths[0] ?? '')));
      const { light, light_lines } = project.policy.branches;
      const shortcut = light[0] ? `; ${light[0]}NAME needs no spec for up to ${light_lines} lines` : '';
      return refuse(
        `${name ? `${name} is protected` : 'HEAD is detached'}, so ${sample(paths)} cannot change here. Work on a branch (any name will do${shortcut}).`,
        run('strut', 'branch', branch),
        { assuming: { kind: 'switch', path: project.root, branch, tracks: true } },
      );
    }
  },
});
