import { createHash } from 'node:crypto';
import { sha256 as inJavaScript } from '@noble/hashes/sha2.js';

/** Up to this length, hashing in JavaScript takes less time than Node takes to load its crypto module. */
const SHORT = 2048;

export const sha256 = (data: string | Uint8Array): string =>
  data.length > SHORT
    ? createHash('sha256').update(data).digest('hex')
    : Buffer.from(inJavaScript(Buffer.from(data))).toString('hex');

/** A short hash, for naming a file after a path or a key. */
export const shortHash = (text: string): string => sha256(text).slice(0, 32);
