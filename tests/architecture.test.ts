import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { listDir, readText, relativePosixPath, walkFiles } from '../src/shared/files.ts';
import { ROOT } from './support/environment.ts';

// Read from the text, because a bundler would drop the imports of types.
const IMPORT = /(?:\bfrom |^import |\b(?:import|require)\()'([^']+)'/gm;

const importsUnder = (dir) =>
  [...walkFiles(`${ROOT}/${dir}`)]
    .filter((file) => file.endsWith('.ts'))
    .flatMap((file) =>
      [...readText(file).matchAll(IMPORT)].map(([, name]) => ({
        file: relativePosixPath(ROOT, file),
        name,
        target: name.startsWith('.') ? relativePosixPath(ROOT, `${dirname(file)}/${name}`) : undefined,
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
  expect(imports).toContainEqual(['src/hook/handle-hook.ts', 'src/engine/dispatch.ts']);
  expect(imports.filter(([file, target]) => rankOf(target) > Math.min(rankOf(file), order.length))).toEqual([]);
});

test('only entry points read the process that they run in', () => {
  const readers = [...walkFiles(`${ROOT}/src`), ...walkFiles(`${ROOT}/modules`)]
    .filter((file) =>
      /^(?!\s*(\/\/|\/?\*)).*\bprocess(\.(env|cwd)\b|\))/m.test(readText(file).replace(/'[^'\n]*'|`[^`$]*`/g, '')),
    )
    .map((file) => relativePosixPath(ROOT, file));
  expect(readers.sort()).toEqual(['src/commands/cli/main.ts', 'src/bin/hook.ts', 'src/bin/module-host.ts']);
});
