import type { FileCondition, Stack, StackRule } from '../../../project/policy/checks-schema.ts';

const script = (scripts: string[], script_like?: string): StackRule => ({
  scripts,
  script_like,
  run: '{runner} run {script}',
  probe: '{runner} --version',
});

const LOCKFILES = Object.entries({
  pnpm: 'pnpm-{lock,workspace}.yaml',
  yarn: 'yarn.lock',
  bun: 'bun.lock{,b}',
  npm: '{package-lock,npm-shrinkwrap}.json',
});
const byPackageManagerField = LOCKFILES.map(
  ([run]): StackRule => ({ run, when: { 'package.json': `"packageManager"\\s*:\\s*"${run}@` } }),
);
const byLockfile = LOCKFILES.map(([run, lockfile]): StackRule => ({ run, when: { [lockfile]: true } }));

const PRETTIER: FileCondition = { '{.prettierrc*,prettier.config.*}': true, 'package.json': '"prettier"\\s*:' };
const BIOME: FileCondition = { 'biome.json{,c}': true };
const ONLY_CHECKS = String.raw`^(?!.*\s(--write|--fix|-w)\b)`;
const NO_EMIT = String.raw`^(?!.*\s(--watch|-w)\b).*\s--noEmit\b`;
const WEB_EXTENSIONS = '{js,cjs,mjs,jsx,ts,cts,mts,tsx,json,jsonc,css,graphql}';

/** Checks just the files that one of the project's own scripts gives Prettier. */
const prettierFromScript = (like: string): StackRule => ({
  run: 'prettier --check {args}',
  call: { program: 'prettier', like, drop: String.raw`\s+(--write|--check|--list-different|-[wcl])(?!\S)` },
});

export const nodeStack: Stack = {
  manifests: ['package.json'],
  workspace_script: String.raw`--workspaces\b|\s-ws\b|\bpnpm\b.*\s(-r|--recursive)\b|\byarn workspaces\b|\b(turbo|lerna|nx run-many)\b`,
  runners: [...byPackageManagerField, ...byLockfile, { run: 'npm' }],
  checks: {
    fmt: [
      script(['fmt:check', 'format:check', 'check:format', 'format-check', 'check-format', 'prettier:check']),
      script(['fmt', 'format', 'prettier'], String.raw`${ONLY_CHECKS}.*\s(--check|--list-different)\b`),
      prettierFromScript(String.raw`\s(--check|--list-different|-[cl])(?!\S)`),
      prettierFromScript(String.raw`\s(?!-)\S`),
      { run: 'prettier --check .', when: PRETTIER },
      { run: 'biome format .', when: BIOME },
    ],
    lint: [script(['lint:check', 'lint:ci', 'lint'])],
    typecheck: [
      script(['typecheck', 'type-check', 'check-types', 'check:types', 'types', 'test:types', 'lint:types']),
      ...['tsc', 'vue-tsc'].map((program) => ({ run: `${program} {args}`, call: { program, like: NO_EMIT } })),
      // Without --build, tsc ignores project references, so a tsconfig.json that only lists them would check nothing.
      { run: 'tsc --build', when: { 'tsconfig.json': String.raw`"references"\s*:\s*\[\s*[^\s\]]` } },
      { run: 'tsc --noEmit', when: { 'tsconfig.json': true } },
    ],
    test: [
      script(['test', 'test:unit'], '^(?!.*no test specified)'),
      { run: 'bun test', when: { 'bun.lock{,b}': true } },
    ],
    build: [script(['build'])],
    securityscan: [script(['securityscan', 'security', 'audit'])],
    e2e: [script(['e2e', 'test:e2e', 'e2e:test', 'test-e2e'])],
  },
  format: [
    {
      run: 'prettier --write --ignore-unknown {file}',
      when: PRETTIER,
      files: [`*.${WEB_EXTENSIONS}`, '*.{vue,scss,less,html,md,mdx,yml,yaml}'],
    },
    { run: 'biome format --write --no-errors-on-unmatched {file}', when: BIOME, files: [`*.${WEB_EXTENSIONS}`] },
  ],
};
