// The parts of a project's files that decide which tests run, and how: the test command and the runner's configuration.
import { parse as parseYaml } from 'yaml';
import { ignoreError } from '../../shared/errors.ts';
import { splitLines } from '../../shared/text.ts';
import { type TestConfigKind, testConfigKind } from './test-config/files.ts';
import { viteTestOptions, wholeScript } from './test-config/javascript.ts';
import { makefileTestConfig } from './test-config/makefile.ts';
import { manifestTestConfig, manifestWithTestConfig } from './test-config/manifest.ts';

export { isTestConfigFile } from './test-config/files.ts';

const PYTEST_SECTION = /^\[(tool[.:])?pytest[.\]]|^(tool\.)?pytest(\.[\w.-]+=|=\{ini_options)/m;
const NPM_SCRIPT_SETTING = /^(script-shell|node-options|ignore-scripts|if-present|workspaces?)(\[\])?=/;

/** Without comments, blank lines, indentation or the spaces around punctuation. */
const settingLines = (text: string): string[] =>
  splitLines(text)
    .map((line) => line.replace(/^\s*[#;].*|\s#[^"']*$/, '').trim())
    .map((line) => line.replace(/\s*([=,{}[\]])\s*/g, '$1').replace(/\s+/g, ' '))
    .filter(Boolean);

const pytestSections = (text: string): string =>
  settingLines(text)
    .join('\n')
    .split(/\n(?=\[+[\w.:"' -]+\]+$)/m)
    .filter((section) => PYTEST_SECTION.test(section.replace(/["']/g, '')))
    .join('\n');

const sortKeys = (_: string, value: unknown) =>
  value && typeof value === 'object' && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** Settings as JSON, in which their order does not count. A file that cannot be parsed counts as a whole. */
const canonical = (settings: object | undefined, text: string): string =>
  settings ? JSON.stringify(settings, sortKeys).replace(/^\{\}$/, '') : text.trim();

const yamlSettings = (text: string) => ignoreError(() => Object(parseYaml(text, { logLevel: 'error' })));

function policyTestConfig(text: string): string {
  const policy = yamlSettings(text);
  const stacks = Object.entries(policy?.stacks ?? {}).map(([name, it]) => [`stacks.${name}`, Object(it).checks?.test]);
  return canonical(policy && { test: policy.checks?.test, ...Object.fromEntries(stacks) }, text);
}

const EXTRACTORS: Record<TestConfigKind, (text: string, command?: string) => string> = {
  manifest: (text, command) => canonical(manifestTestConfig(text, command), text),
  'runner-script': wholeScript,
  'runner-settings': (text) => settingLines(text).join('\n'),
  vite: viteTestOptions,
  python: pytestSections,
  makefile: (text, command) => settingLines(makefileTestConfig(text, command)).join('\n'),
  npmrc: (text) =>
    settingLines(text)
      .filter((line) => NPM_SCRIPT_SETTING.test(line))
      .join('\n'),
  'pnpm-workspace': (text) => canonical({ packages: yamlSettings(text)?.packages }, text),
  policy: policyTestConfig,
};

/**
 * A normal form of the file's test configuration, to compare with that of another version. Empty if it has none.
 * With the project's test `command`, the scripts and Makefile rules that it calls count too, whatever their names.
 */
export function testConfigOf(path: string, text: string, command?: string): string {
  const kind = testConfigKind(path);
  return kind ? EXTRACTORS[kind](splitLines(text.replace(/^\uFEFF/, '')).join('\n'), command) : '';
}

/**
 * The branch's file with the base's test configuration. A package.json keeps the branch's dependencies and other
 * fields, and any other file is the base's. Undefined stands for no file.
 */
export const withTestConfigOf = (
  path: string,
  base: string | undefined,
  branch: string | undefined,
): string | undefined => (testConfigKind(path) === 'manifest' ? manifestWithTestConfig(base, branch) : base);
