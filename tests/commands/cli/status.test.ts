import { describe, expect, test } from 'vitest';
import { scene } from '../../support/scene.ts';
import { repo } from '../../support/worlds.ts';

describe('strut status', () => {
  test('says what is refused now and why, and logs nothing', async () => {
    const here = scene('main');
    const { code, stdout } = await here.strut('status');
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /main \(protected\).*source files: refused.*\[branch\].*\[test-first\].*docs files: allowed/s,
    );
    expect(stdout).not.toMatch(/\d-cart|write `/);
    expect((await here.strut('log')).stdout).not.toContain('Write');
  });

  test('gives the spec and the task', async () => {
    const status = JSON.parse(
      (await scene((dir) => repo(dir).branch('001-cart-t002')).strut('status', '--json')).stdout,
    );
    expect(status).toMatchObject({ spec: 'specs/001-cart/spec.md', task: 'T002', workflow: null });
  });
});
