import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { prepared } from '../../support/prepared.ts';
import { Repo } from '../../support/repo.ts';
import { scene } from '../../support/scene.ts';

export const NODE = {
  'package.json': JSON.stringify({ scripts: { test: 'node --test', build: 'node --check src/sum.js' } }),
  'src/sum.js': 'exports.sum = (a, b) => a + b;\n',
  'test/sum.test.js': "require('node:assert').equal(require('../src/sum.js').sum(1, 2), 3);\n",
};

/** A repository on main, without a remote, that has these files committed. */
export function project(files = {}) {
  const build = (dir) => new Repo(dir).init().commit({ 'README.md': 'Shop\n', ...files });
  return scene((dir) => (files === NODE ? prepared('kit on Node', dir, build) : build(dir)));
}

export const kit = (here, ...more) => here.person('init', '--kit', ...more);

export const read = (here, path) => readFileSync(join(here.dir, path), 'utf8');
