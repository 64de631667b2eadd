import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scene } from '../../support/scene.ts';
import { SPEC } from '../../support/worlds.ts';

describe('strut spec', () => {
  test('new writes a template that counts once it is filled in, and overwrites nothing', async () => {
    const here = scene('no-spec');
    expect((await here.strut('spec', 'new')).stdout).toContain('Created specs/002-search/spec.md');
    expect((await here.askWrite('src/a.js')).text).toContain('only headings and template');
    here.repo.put({ 'specs/002-search/spec.md': SPEC });
    await here.strut('spec', 'new');
    expect(readFileSync(join(here.dir, 'specs/002-search/spec.md'), 'utf8')).toBe(SPEC);
    expect((await here.askWrite('src/a.js')).decision).toBe('pass');
  });

  test('new NAME takes the next number', async () => {
    expect((await scene('main').strut('spec', 'new', 'Gift cards')).stdout).toContain('specs/002-gift-cards/spec.md');
  });

  test.each(['cart', '001', 'specs/001-cart/', 'specs/001-cart/spec.md'])(
    'use %s binds the branch, and is logged',
    async (name) => {
      const here = scene('no-spec');
      expect((await here.strut('spec', 'use', name)).code).toBe(0);
      expect((await here.askWrite('src/a.js')).decision).toBe('pass');
      expect((await here.strut('log')).stdout).toContain('002-search uses specs/001-cart');
    },
  );
});
