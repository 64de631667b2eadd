// Which files may hold test configuration, by name alone. It loads no parser, so a hook can ask about every write.
import { posix } from 'node:path';

const SCRIPT = String.raw`\.[cm]?[jt]sx?`;

/** The names of each kind of file. The kind says which part of the file is test configuration. */
const KINDS = {
  manifest: /^package\.json$/,
  'runner-script': new RegExp(
    String.raw`^((jest|vitest|ava)([.-][\w-]+)?\.(config|workspace|projects)(\.[\w-]+)?|\.mocharc|karma\.conf)(${SCRIPT}|\.jsonc?)$` +
      String.raw`|^((jest|vitest|mocha|tests?)[._-]?(global[._-]?)?setup(\.[\w-]+)?|setup[._-]?(jest|vitest|mocha|tests?))${SCRIPT}$`,
    'i',
  ),
  'runner-settings':
    /^(\.mocharc\.ya?ml|mocha\.opts|\.?pytest\.(ini|toml)|\.rspec|\.taprc|nextest\.toml|phpunit\.xml(\.dist)?)$/,
  vite: new RegExp(String.raw`^vite\.config${SCRIPT}$`),
  python: /^(pyproject\.toml|setup\.cfg|tox\.ini)$/,
  makefile: /^(GNUmakefile|[Mm]akefile)$/,
  npmrc: /^\.npmrc$/,
  'pnpm-workspace': /^pnpm-workspace\.yaml$/,
  policy: /^\.strut\.ya?ml$/,
};

export type TestConfigKind = keyof typeof KINDS;

export function testConfigKind(path: string): TestConfigKind | undefined {
  const name = posix.basename(path);
  return (Object.keys(KINDS) as TestConfigKind[]).find((kind) => KINDS[kind].test(name));
}

/** Whether any change to the file is a change to the test configuration. */
export const isWhollyTestConfig = (path: string): boolean => testConfigKind(path)?.startsWith('runner-') ?? false;

/** Whether a file of this name may hold some test configuration, as package.json does. */
export const isTestConfigFile = (path: string): boolean => testConfigKind(path) !== undefined;
