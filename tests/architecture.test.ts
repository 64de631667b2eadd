import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { listDir, readText, relativePosixPath, walkFiles } from '../src/shared/files.ts';
import { ROOT } from './support/environment.ts';

/** Each imports only those before it. */
const GROUPS = ['shared', 'project', 'effects', 'workflow', 'engine', 'modules', 'hook', 'commands', 'bin'];
/** A language's statements and expressions contain each other, so the files that evaluate them do too. */
const INTERPRETERS = ['src/effects/shell/', 'src/effects/powershell/', 'src/effects/inline/'];

const sources = new Map(
  [...walkFiles(`${ROOT}/src`), ...walkFiles(`${ROOT}/modules`)]
    .filter((path) => path.endsWith('.ts'))
    .map((path) => [relativePosixPath(ROOT, path), readText(path)]),
);

// Read from the text, because a bundler would drop the imports of types.
const importsOf = (file) =>
  [...sources.get(file).matchAll(/(?:\bfrom |^import |\b(?:import|require)\()'(\.[^']+\.ts)'/gm)].map(([, path]) =>
    relativePosixPath(ROOT, `${ROOT}/${dirname(file)}/${path}`),
  );
const imports = new Map([...sources.keys()].map((file) => [file, importsOf(file)]));

const withoutComments = (text) => text.replace(/^\s*(\/\/|\/?\*).*/gm, '');
const filesWith = (pattern, clean = withoutComments) =>
  [...sources].flatMap(([file, text]) => (pattern.test(clean(text)) ? file : [])).sort();

test('the source is in the groups that CONTRIBUTING.md lists, and each imports only those before it', () => {
  const folders = listDir(`${ROOT}/src`).map(({ name }) => name);
  expect([...folders, 'modules'].sort()).toEqual(GROUPS.toSorted());
  const listed = readText(`${ROOT}/CONTRIBUTING.md`).matchAll(/^\| `(?:src\/)?(\w+)\/` \|/gm);
  expect([...listed].map(([, name]) => name).slice(0, GROUPS.length)).toEqual(GROUPS);

  const rankOf = (file) => GROUPS.indexOf(/^(?:src\/)?([^/]+)/.exec(file)[1]);
  expect(imports.get('src/hook/handle-hook.ts')).toContain('src/engine/handle-event.ts');
  const upwards = [...imports].flatMap(([file, targets]) =>
    targets.filter((target) => rankOf(target) > rankOf(file)).map((target) => `${file} imports ${target}`),
  );
  expect(upwards).toEqual([]);
});

test('no import circle exists, but inside the folder of one interpreter', () => {
  // With each interpreter taken as one file, any circle that is left is a fault.
  const nodeOf = (file) => INTERPRETERS.find((folder) => file.startsWith(folder)) ?? file;
  const edges = new Map([...imports.keys()].map((file) => [nodeOf(file), new Set()]));
  for (const [file, targets] of imports)
    for (const target of targets) if (nodeOf(target) !== nodeOf(file)) edges.get(nodeOf(file)).add(nodeOf(target));

  const circles = [];
  const visited = new Set();
  function visit(node, path) {
    if (path.includes(node)) circles.push([...path.slice(path.indexOf(node)), node].join(' → '));
    if (visited.has(node)) return;
    visited.add(node);
    for (const next of edges.get(node)) visit(next, [...path, node]);
  }
  for (const node of edges.keys()) visit(node, []);
  expect(circles).toEqual([]);
});

test('only entry points read the process that they run in', () => {
  const withoutStrings = (text) => withoutComments(text).replace(/'[^'\n]*'|`[^`$]*`/g, '');
  expect(filesWith(/\bprocess(\.(env|cwd)\b|\))/, withoutStrings)).toEqual([
    'src/bin/cli.ts',
    'src/bin/hook.ts',
    'src/bin/module-host.ts',
  ]);
});

test('one file starts processes', () => {
  // The reporters run inside a project's test runner, not in strut.
  const files = filesWith(/^import (?!type ).*'node:child_process'|import\('node:child_process'\)/m);
  expect(files.filter((file) => !file.includes('/reporters/'))).toEqual(['src/shared/processes.ts']);
});

test("only the adapters name the client's variables and payload fields", () => {
  const files = filesWith(
    /\bCLAUDE(CODE|_(CODE|PID|PROJECT|CONFIG|PLUGIN|ENV))|\b(hook_event_name|tool_input|session_id)\b/,
  );
  expect(files.filter((file) => !/^src\/hook\/(claude-code\/|cursor\.ts)/.test(file))).toEqual([
    'src/shared/client-env.ts',
  ]);
});
