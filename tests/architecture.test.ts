import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { pathFrom, readText, walk } from '../src/base/files.ts';
import { ROOT } from './support/environment.ts';

// Read from the text, because a bundler would drop the imports of types.
const IMPORT = /(?:\bfrom |^import |\b(?:import|require)\()'([^']+)'/gm;

const importsUnder = (dir) =>
  [...walk(`${ROOT}/${dir}`)]
    .filter((file) => file.endsWith('.ts'))
    .flatMap((file) =>
      [...readText(file).matchAll(IMPORT)].map(([, name]) => ({
        file: pathFrom(ROOT, file),
        name,
        target: name.startsWith('.') ? pathFrom(ROOT, `${dirname(file)}/${name}`) : undefined,
      })),
    );

function findCycle(edges, path = []) {
  for (const [from, to] of edges) {
    if (path.length && from !== path.at(-1)) continue;
    const route = path.length ? path : [from];
    const cycle = route.includes(to) ? [...route, to] : findCycle(edges, [...route, to]);
    if (cycle) return cycle;
  }
}

test('a module imports nothing but the module API and its own files', () => {
  const imports = importsUnder('modules').filter(({ file }) => file !== 'modules/index.ts');
  expect(imports.length).toBeGreaterThan(5);
  const isOwn = ({ file, target }) => target && dirname(file) !== 'modules' && dirname(target) === dirname(file);
  expect(imports.filter((one) => one.name !== 'strut/module' && !isOwn(one))).toEqual([]);
});

test('folders do not import in a cycle', () => {
  const folderOf = (path) => /^(modules|src\/[^/]+)/.exec(path)?.[1];
  const pairs = [...importsUnder('src'), ...importsUnder('modules')]
    .map(({ file, name, target }) => [folderOf(file), name === 'strut/module' ? 'src/engine' : folderOf(target ?? '')])
    .filter(([from, to]) => to && from !== to);
  const edges = [...new Set(pairs.map((pair) => pair.join(' ')))].map((pair) => pair.split(' '));
  expect(edges).toContainEqual(['src/client', 'src/engine']);
  expect(findCycle(edges)).toBeUndefined();
  expect(findCycle([...edges, ['src/engine', 'src/client']])).toBeDefined();
});

test('only entry points read the process that they run in', () => {
  const readers = [...walk(`${ROOT}/src`), ...walk(`${ROOT}/modules`)]
    .filter((file) =>
      /^(?!\s*(\/\/|\/?\*)).*\bprocess(\.(env|cwd)\b|\))/m.test(readText(file).replace(/'[^'\n]*'|`[^`$]*`/g, '')),
    )
    .map((file) => pathFrom(ROOT, file));
  expect(readers.sort()).toEqual(['src/cli/main.ts', 'src/hook.ts', 'src/module-host.ts']);
});
