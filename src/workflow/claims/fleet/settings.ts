import type { Project } from '../../../project/project.ts';
import { BadInput, Refused } from '../../../shared/errors.ts';
import { fleetBucketName } from './bucket-name.ts';
import { defaultInstanceId, projectNameFromRemote } from './identity.ts';

/** The instance id is part of each event's S3 key, whose length is limited. */
const MAX_INSTANCE_BYTES = 120;

export type FleetSettings = Awaited<ReturnType<typeof resolveFleetSettings>>;

/** Environment variables override the policy. `projectName` comes from the command line, and overrides both. */
export async function resolveFleetSettings(project: Project, projectName?: string) {
  const { caller, store, policy, loadedPolicy, checkout } = project;
  const { env } = caller;
  if (loadedPolicy.broken) throw new BadInput(loadedPolicy.broken.cause);
  const bucket = fleetBucketName(project);
  if (!bucket) throw new BadInput('No fleet is set up. Next: set STRUT_S3_BUCKET, or `fleet.bucket` in .strut.yml');

  const overrides = {
    bucket: env.STRUT_S3_BUCKET?.trim(),
    endpoint: env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL,
    region: env.AWS_REGION,
    prefix: undefined,
    project: projectName,
  };
  // A cloned repository must not be able to send the user's AWS credentials to a server of its choice.
  const keys = Object.keys(overrides) as (keyof typeof overrides)[];
  const setByProject = keys.find((key) => !overrides[key] && policy.fleet[key] !== loadedPolicy.global.fleet[key]);
  if (setByProject && !(await project.isTrusted())) {
    throw new Refused(
      `This project's policy sets fleet.${setByProject}, which takes effect only once it is trusted. Next: a person runs \`strut trust\``,
    );
  }

  const name =
    projectName?.trim() || policy.fleet.project || (checkout && (await projectNameFromRemote(checkout.worktree)));
  if (!name) {
    throw new Refused(
      'This project has no remote to name it in the fleet. Next: add one, set `fleet.project` in .strut.yml, or give `strut fleet` a --project',
    );
  }
  const instance = env.STRUT_INSTANCE_ID?.trim() || defaultInstanceId(store.dir);
  if (Buffer.byteLength(instance) > MAX_INSTANCE_BYTES) {
    throw new BadInput(`STRUT_INSTANCE_ID is longer than the limit of ${MAX_INSTANCE_BYTES} bytes. Shorten it.`);
  }
  return {
    bucket,
    endpoint: overrides.endpoint ? undefined : policy.fleet.endpoint,
    region: overrides.region || policy.fleet.region,
    prefix: policy.fleet.prefix.replace(/\/$/, ''),
    project: name,
    instance,
    leaseSeconds: policy.fleet.lease_seconds,
  };
}
