// Uncommitted work that a person has left in a project.
import type { Repo } from '../../support/repo.ts';

export const HALF_EDITED = 'export const round = (half written\n';
export const THEIRS = { 'customers.csv': 'ann,private\n', 'src/util.js': HALF_EDITED };

/** One file of each kind: untracked, half edited, staged and edited again, and deleted. */
export const leaveWork = (r: Repo) =>
  r
    .put({ 'README.md': '# Staged private\n' })
    .git('add', 'README.md')
    .put({ ...THEIRS, 'README.md': '# Edited private\n', 'docs/guide.md': null, 'app/[id].txt': 'private\n' });
export const workOf = (r: Repo) => [r.ask('status', '--porcelain', '-uall'), r.ask('diff'), r.ask('diff', '--cached')];
