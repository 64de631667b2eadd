// Where the first test of a package belongs: where its runner is set to look, or else where its ecosystem keeps tests.

import { posix } from 'node:path';
import { globMatcher } from '../../../shared/globs.ts';
import { tryParseJson } from '../../../shared/json.ts';
import type { Layout } from './layout.ts';
import { subjectOf } from './learned-path.ts';
import { familyOf, type NamedFile, segments } from './test-names.ts';

const scriptExtension = (ext: string) => (/^\.[cm]?[jt]sx?$/.test(ext) ? ext : '.js');

/** The source's folder within its package, without the leading folders that a test tree does not repeat. */
const innerFolder = ({ dir }: NamedFile, home: string, top: RegExp) =>
  `${segments(dir).slice(segments(home).length).join('/')}/`.replace(top, '');

/** The ecosystem's default, for a source in the package at `home`. */
export function defaultPath(source: NamedFile, home = '.'): string {
  const { dir, ext } = source;
  const family = familyOf(ext);
  const name = subjectOf(source, 'tests');
  const inner = innerFolder(source, home, /^(lib|app|src|Sources)\//);
  if (family === 'go') return posix.join(dir, `${source.subject}_test.go`);
  if (family === 'jvm' && /(^|\/)src\/(main|\w+Main)(\/|$)/.test(dir))
    return posix.join(
      dir.replace(/src\/main\b/, 'src/test').replace(/(src\/\w+)Main\b/, '$1Test'),
      `${name}Test${ext}`,
    );
  const paths: Record<string, string> = {
    js: `tests/${name}.test${scriptExtension(ext)}`,
    py: `tests/test_${name}.py`,
    rb: `spec/${inner}${name}_spec.rb`,
    rs: `tests/${name}.rs`,
    jvm: `src/test/${ext === '.kt' ? 'kotlin' : ext.slice(1)}/${inner}${name}Test${ext}`,
    dotnet: `tests/${name}Tests${/^\.(fs|vb)$/.test(ext) ? ext : '.cs'}`,
    swift: `Tests/${inner.replace('/', 'Tests/').replace(/^Tests\/$/, '')}${name}Tests.swift`,
    php: `tests/${inner}${name}Test.php`,
    ex: `test/${inner}${name}_test.exs`,
    dart: `test/${inner}${name}_test.dart`,
  };
  return posix.join(home, paths[family] ?? `tests/${name}_test${ext}`);
}

const quoted = (text: string): string[] => [...text.matchAll(/(["'`])(.+?)\1/g)].map(([, , value = '']) => value);

/** The strings given to any of these keys, in JavaScript, JSON or YAML on one line. */
function setting(text: string, keys: string): string[] {
  const string = String.raw`"[^"\n]*"|'[^'\n]*'`;
  const pattern = String.raw`\b(?:${keys})["']?\s*:\s*(\[(?:${string}|[^\]"'])*\]|${string}|[\w./*]+$)`;
  return [...text.matchAll(new RegExp(pattern, 'gm'))].flatMap(([, value = '']) =>
    /^["'[]/.test(value) ? quoted(value) : value,
  );
}

const JS_CONFIG = /^((vitest|vite|jest|ava)\.config\.\w+|\.mocharc\.\w+)$/;

/** Tries the usual places and names against the runner's patterns. */
async function javascriptPath(layout: Layout): Promise<string | undefined> {
  const { source, home } = layout;
  const { scripts, jest, mocha, ava } = tryParseJson(await layout.readConfig(/^package\.json$/)) ?? {};
  const script = `${scripts?.test ?? ''} ${scripts?.['test:unit'] ?? ''}`;
  const files = (await layout.readConfig(JS_CONFIG)).replace(/^\s*\/\/.*|\r/gm, '');
  const config = files + JSON.stringify({ jest, mocha, ava }, undefined, 1);
  const clean = (glob: string) => glob.replace(/^(<rootDir>|\.)(\/|$)|\/$/g, '');
  const inScript = script.split(/[\s"']+/).filter((word) => /^(\.\/)?(tests?\/|specs?\/)[^.]*$|\*/.test(word));
  const globs = [...setting(config, 'include|testMatch|spec|files'), ...inScript]
    .filter((glob) => /test|spec/.test(glob) && !/^!|e2e/.test(glob))
    .map((glob) => (/[*.]/.test(clean(glob)) ? clean(glob) : `${clean(glob)}/*`));
  const patterns = setting(config, 'testRegex').map((pattern) => pattern.replaceAll('\\\\', '\\'));
  const roots = setting(config, 'roots|rootDir').map(clean).filter(Boolean);
  if (/\b(react-scripts|craco|ng) test\b/.test(script)) roots.push('src');
  if (!globs.length && /\b(mocha|ava|tap)\b/.test(script)) globs.push('test/*');
  if (!globs.length && /\bjasmine\b|\bng test\b/.test(script)) globs.push('{spec,src}/**/*.spec.*');
  if (!globs.length && !patterns.length && !roots.length) return undefined;

  const beside = innerFolder(source, home, /^\//);
  const bases = globs.map((glob) => glob.replace(/[^/]*([*{(?].*)?$/, ''));
  const folders = ['tests', 'test', beside, `${beside}__tests__`, 'spec', ...bases, ...roots];
  const names = ['.test', '.spec', '_test', '-test', '.unit.test'].flatMap((mark) =>
    [scriptExtension(source.ext), '.ts', '.js', '.mjs', '.cjs'].map((ext) => source.subject + mark + ext),
  );
  const matchesGlob = globMatcher(globs);
  const isCollected = (path: string) =>
    (!roots.length || roots.some((root) => path.startsWith(`${root}/`))) &&
    (globs.length ? matchesGlob(path) : !patterns.length || patterns.some((pattern) => matches(pattern, `/${path}`)));
  return names.flatMap((name) => folders.map((folder) => posix.join(folder, name))).find(isCollected);
}

function matches(pattern: string, path: string): boolean {
  try {
    return new RegExp(pattern).test(path);
  } catch {
    return false; // The runner will report its own broken setting.
  }
}

async function pythonPath(layout: Layout): Promise<string | undefined> {
  const config = await layout.readConfig(/^(\.?pytest\.(ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini)$/);
  const first = (key: string) => new RegExp(String.raw`^\s*${key}\s*=[\s["']*([^\s"',\]]+)`, 'm').exec(config)?.[1];
  const [folder, pattern] = [first('testpaths'), first('python_files')];
  // Django finds only the tests in a Python package, which a new `tests` folder is not.
  const isDjangoApp = layout.paths.includes(posix.join(layout.home, 'apps.py'));
  if (isDjangoApp && !folder && !config.includes('pytest')) return 'tests.py';
  if (isDjangoApp || (!folder && !pattern)) return undefined;
  const name = (pattern ?? 'test_*.py').replace('*', subjectOf(layout.source, 'tests'));
  return posix.join(folder?.replace(/\*.*/, '') ?? 'tests', name);
}

async function rubyPath(layout: Layout): Promise<string | undefined> {
  const config = await layout.readConfig(/^(Gemfile|Rakefile|.*\.gemspec)$/);
  const usesRSpec = /rspec/i.test(config) || (await layout.readConfig(/^\.rspec$/)) !== '';
  if (usesRSpec || !/minitest|test-unit|TestTask|\brails\b/i.test(config)) return undefined;
  const { source, home } = layout;
  const glob = quoted(config).find((text) => /^(test|spec)\/.*\*.*\.rb$/.test(text));
  // This is what Rake's TestTask looks for, unless it is told otherwise.
  const pattern = glob ?? (/Rake::TestTask/.test(config) ? 'test/test_*.rb' : 'test/**/*_test.rb');
  return pattern.replace('**/', innerFolder(source, home, /^(lib|app)?\//)).replace('*', source.subject);
}

/** A .NET test must be inside a test project, which is beside the package and not in it. */
function dotnetPath({ source, home, packages }: Layout): string {
  const name = posix.basename(home);
  const projects = [...packages].filter((dir) => /(tests?|specs?)$/i.test(dir) && !/integration|e2e/i.test(dir));
  const own = projects.find((dir) => posix.basename(dir).replace(/\.?(Unit)?\.?(Tests?|Specs?)$/, '') === name);
  const fresh =
    home === '.' ? 'tests' : posix.join(posix.dirname(home).replace(/(^|\/)src$/, '$1tests'), `${name}.Tests`);
  const file = posix.basename(defaultPath(source));
  return posix.join(own ?? projects[0] ?? fresh, innerFolder(source, home, /^\//), file);
}

const READERS: Record<string, (layout: Layout) => Promise<string | undefined>> = {
  js: javascriptPath,
  py: pythonPath,
  rb: rubyPath,
};

/** Undefined if the runner's configuration leaves it open. */
export async function configuredPath(layout: Layout): Promise<string | undefined> {
  if (layout.family === 'dotnet') return dotnetPath(layout);
  const path = await READERS[layout.family]?.(layout);
  return path && posix.join(layout.home, path);
}
