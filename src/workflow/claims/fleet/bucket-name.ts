import type { Project } from '../../../project/project.ts';

/** The S3 bucket through which several machines (a fleet) share their claims. Undefined if none is set up. */
export const fleetBucketName = ({ caller, policy }: Project): string | undefined =>
  caller.env.STRUT_S3_BUCKET?.trim() || policy.fleet.bucket;
