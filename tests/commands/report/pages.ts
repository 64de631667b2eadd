import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect } from 'vitest';
import { statOf } from '../../../src/shared/files.ts';
import type { Scene } from '../../support/scene.ts';

export const BROWSER = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((dir) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(dir, name)))
  .find((path) => statOf(path)?.isFile());

/** Runs `strut report`. `text` is what a reader sees, with one space for each run of tags. */
export async function reportOf(shop: Scene, ...args: string[]) {
  const { code, stdout, stderr } = await shop.person('report', ...args);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  const path = stdout.trim();
  const source = readFileSync(path, 'utf8');
  return { path, source, text: source.replace(/<style>.*<\/style>/s, '').replace(/(?:<[^>]*>|\s)+/g, ' ') };
}
