import { sha256 } from '../../../base/hash.ts';
import type { TaskRef } from '../../arbiter.ts';
import type { Settings } from '../settings.ts';

/** Any text as one short, safe part of a key. Letter case does not count. The readable start is only for people. */
function segment(text: string): string {
  const plain = text.normalize().toLowerCase();
  return `${plain.replace(/[^a-z\d]+/g, '-').slice(0, 40)}-${sha256(plain).slice(0, 24)}`;
}

export const projectFolder = ({ prefix, project }: Settings): string => `${prefix}/${segment(project)}/`;

export const CLAIMS = 'claims/';

export const listFolder = (list: string): string => `${CLAIMS}${segment(list)}/`;

export const claimKey = ({ list, id }: TaskRef): string => `${listFolder(list)}${segment(id)}.json`;
