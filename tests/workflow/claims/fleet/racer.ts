// One machine in a race: it claims each task that its parent names.
import { getOrCompute } from '../../../../src/shared/lazy.ts';
import { S3Leases } from '../../../../src/workflow/claims/fleet/s3/leases.ts';

const projects = new Map<string, S3Leases>();

process.on('message', async ({ settings, id }) => {
  const holder = { instance: settings.instance, owner: '' };
  const leases = getOrCompute(projects, JSON.stringify(settings), () => new S3Leases(settings));
  const answer = await leases.claim({ list: 'TODO.md', id }, holder, false).then(
    ({ changed, found }) => ({ granted: changed, holder: changed ? settings.instance : found?.instance }),
    (error) => ({ error: error.message }),
  );
  process.send?.(answer);
});
