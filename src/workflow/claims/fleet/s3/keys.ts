import { sha256 } from '../../../../shared/hash.ts';
import type { TaskRef } from '../../lease-backend.ts';
import type { FleetSettings } from '../settings.ts';

/** Turns any text into a short, safe key segment, ignoring letter case. The part before the hash is only for people. */
function segment(text: string): string {
  const plain = text.normalize().toLowerCase();
  return `${plain.replace(/[^a-z\d]+/g, '-').slice(0, 40)}-${sha256(plain).slice(0, 24)}`;
}

export const projectKeyPrefix = ({ prefix, project }: FleetSettings): string => `${prefix}/${segment(project)}/`;

export const CLAIMS_PREFIX = 'claims/';

export const taskListKeyPrefix = (list: string): string => `${CLAIMS_PREFIX}${segment(list)}/`;

export const claimKey = ({ list, id }: TaskRef): string => `${taskListKeyPrefix(list)}${segment(id)}.json`;
