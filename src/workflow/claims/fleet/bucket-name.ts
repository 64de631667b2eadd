import type { Project } from '../../../project/project.ts';

/** Undefined where no fleet is set up. */
export const fleetBucketName = ({ workspace, policy }: Project): string | undefined =>
  workspace.caller.env.STRUT_S3_BUCKET?.trim() || policy.fleet.bucket;
