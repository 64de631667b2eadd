import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { listDir, pathFrom, readText, walk } from '../src/base/files.ts';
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

test('a module imports nothing but the module API and its own files', () => {
  const imports = importsUnder('modules').filter(({ file }) => file !== 'modules/index.ts');
  expect(imports.length).toBeGreaterThan(5);
  const isOwn = ({ file, target }) => target && dirname(file) !== 'modules' && dirname(target) === dirname(file);
  expect(imports.filter((one) => one.name !== 'strut/module' && !isOwn(one))).toEqual([]);
});

test('CONTRIBUTING.md lists every folder, and each imports only those listed before it', () => {
  const table = readText(`${ROOT}/CONTRIBUTING.md`).split(/^\| Folder .*$/m)[1];
  const order = [...table.matchAll(/(?<=^\| [^|]*)`([\w-]+)`/gm)].map(([, name]) => name);
  const folders = listDir(`${ROOT}/src`).flatMap((entry) => (entry.isDirectory() ? entry.name : []));
  expect(order.toSorted()).toEqual([...folders, 'modules'].sort());

  // An entry point lies in no folder, and so comes last.
  const rankOf = (path) => order.indexOf(/^(?:src\/)?([^/]+)/.exec(path)[1]) + 1 || order.length + 1;
  const imports = [...importsUnder('src'), ...importsUnder('modules')]
    .map(({ file, name, target }) => [file, name === 'strut/module' ? 'src/engine/api.ts' : target])
    .filter(([, target]) => /^(src|modules)\/.*\.ts$/.test(target));
  expect(imports).toContainEqual(['src/client/answer.ts', 'src/engine/dispatch.ts']);
  expect(imports.filter(([file, target]) => rankOf(target) > Math.min(rankOf(file), order.length))).toEqual([]);
});

test('only entry points read the process that they run in', () => {
  const readers = [...walk(`${ROOT}/src`), ...walk(`${ROOT}/modules`)]
    .filter((file) =>
      /^(?!\s*(\/\/|\/?\*)).*\bprocess(\.(env|cwd)\b|\))/m.test(readText(file).replace(/'[^'\n]*'|`[^`$]*`/g, '')),
    )
    .map((file) => pathFrom(ROOT, file));
  expect(readers.sort()).toEqual(['src/cli/main.ts', 'src/hook.ts', 'src/module-host.ts']);
});
