// Makes a branch of a shop, and runs `strut prove` on it.
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, type TestContext } from 'vitest';
import type { Problem } from '../../../src/shared/problem.ts';
import type { Proof } from '../../../src/workflow/proof/proof.ts';
import { type Scene, scene } from '../../support/scene.ts';
import { put, scratchDir } from '../../support/scratch.ts';
import { needs } from '../checks/toolchain.ts';
import { all, type Edit } from './edits.ts';
import type { Shop } from './shops.ts';

export interface Branch {
  edits: Edit[];
  /** What its name starts with. */
  prefix?: string;
  uncommitted?: boolean;
}

function sceneOf(shop: Shop): Scene {
  const s = scene();
  const ignored = 'node_modules\ndist\n__pycache__\n.pytest_cache\n';
  s.repo.init().commit({ '.gitignore': ignored, 'README.md': '# Shop\n', ...shop.files });
  for (const [path, target] of Object.entries(shop.links ?? {})) {
    mkdirSync(dirname(join(s.dir, path)), { recursive: true });
    s.repo.link(path, target);
  }
  if (shop.command) put(s.home, { '.claude/strut/policy.yml': JSON.stringify({ checks: { test: shop.command } }) });
  Object.assign(s.extraEnv, { TMPDIR: scratchDir(), npm_config_update_notifier: 'false' }, shop.env);
  return s;
}

/** Keeps one repository and HOME for each shop, so that its branches share the base's results. */
export class Branches {
  readonly #scenes = new Map<Shop, Scene>();
  #count = 0;

  async checkOut(context: TestContext, shop: Shop, { edits, prefix = 'feature', uncommitted }: Branch): Promise<Scene> {
    if (shop.needs) await needs(context, ...shop.needs, shop.env ?? {});
    const s = this.#scenes.get(shop) ?? sceneOf(shop);
    this.#scenes.set(shop, s);
    s.repo.git('switch', '-qfc', `${prefix}/${++this.#count}`, 'main').git('clean', '-qfdx', '-e', 'node_modules');
    all(...edits)(s.repo, shop);
    if (!uncommitted) s.repo.commit();
    return s;
  }
}

/** `printed` is the whole output, to show when an assertion fails. */
export async function prove(s: Scene) {
  const { code, stdout, stderr } = await s.strut('prove', '--json');
  expect(stdout, stderr).toMatch(/^\{/);
  const proof: Proof & { ok: boolean; problems: Problem[] } = JSON.parse(stdout);
  const outcomes = Object.fromEntries(proof.rows.map(({ run, outcome }) => [run, outcome]));
  return { ...proof, code, outcomes, printed: JSON.stringify(proof) };
}
