import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { sha256 } from '../../src/shared/hash.ts';

test.each([0, 1, 55, 56, 64, 2048, 2049])("agrees with Node's own at length %i", (length) => {
  for (const data of [...['a', 'é', '\ud800'].map((char) => char.repeat(length)), new Uint8Array(length).fill(200)]) {
    expect(sha256(data)).toBe(createHash('sha256').update(data).digest('hex'));
  }
});
