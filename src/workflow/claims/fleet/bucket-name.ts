import type { Project } from '../../../project/project.ts';

/** Undefined where no fleet is set up. */
export const fleetBucketName = ({ caller, policy }: Project): string | undefined =>
  caller.env.STRUT_S3_BUCKET?.trim() || policy.fleet.bucket;
