import type { Project } from '../../../project/project.ts';
import { BadInput, Refused } from '../../../shared/errors.ts';
import { fleetBucketName } from './bucket-name.ts';
import { defaultInstanceId, projectNameFromRemote } from './identity.ts';

/** It is part of each event's key. */
const MAX_INSTANCE_BYTES = 120;

export interface FleetSettings {
  bucket: string;
  endpoint?: string;
  region?: string;
  prefix: string;
  project: string;
  instance: string;
  leaseSeconds: number;
}

/** The environment goes over the policy. `named` is a project's name from the command line. */
export async function resolveFleetSettings(project: Project, named?: string): Promise<FleetSettings> {
  const { caller, store, policy, loadedPolicy: loaded, checkout } = project;
  const { env } = caller;
  if (loaded.broken) throw new BadInput(loaded.broken.cause);
  const bucket = fleetBucketName(project);
  if (!bucket) throw new BadInput('No fleet is set up. Next: set STRUT_S3_BUCKET, or `fleet.bucket` in .strut.yml');

  const given = {
    bucket: env.STRUT_S3_BUCKET?.trim(),
    endpoint: env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL,
    region: env.AWS_REGION,
    prefix: undefined,
    project: named,
  };
  const steered = (Object.keys(given) as (keyof typeof given)[]).find(
    (key) => !given[key] && policy.fleet[key] !== loaded.global.fleet[key],
  );
  if (steered && !(await project.isTrusted())) {
    throw new Refused(
      `This project's policy sets fleet.${steered}, which counts only once it is trusted. Next: a person runs \`strut trust\``,
    );
  }

  const name = named?.trim() || policy.fleet.project || (checkout && (await projectNameFromRemote(checkout.worktree)));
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
    endpoint: given.endpoint ? undefined : policy.fleet.endpoint,
    region: given.region || policy.fleet.region,
    prefix: policy.fleet.prefix.replace(/\/$/, ''),
    project: name,
    instance,
    leaseSeconds: policy.fleet.lease_seconds,
  };
}
