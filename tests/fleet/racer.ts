// One machine in a race: it claims each task that its parent names.
import { remember } from '../../src/base/lazy.ts';
import { Leases } from '../../src/claims/fleet/s3/leases.ts';

const projects = new Map<string, Leases>();

process.on('message', async ({ settings, id }) => {
  const holder = { instance: settings.instance, owner: '' };
  const leases = remember(projects, JSON.stringify(settings), () => new Leases(settings));
  const answer = await leases.claim({ list: 'TODO.md', id }, holder, false).then(
    ({ changed, found }) => ({ granted: changed, holder: changed ? settings.instance : found?.instance }),
    (error) => ({ error: error.message }),
  );
  process.send?.(answer);
});
