import type { Stack, StackRule } from '../../../project/policy/checks-schema.ts';

const cargo = (command: string, args: string, when?: StackRule['when']): StackRule => ({
  run: `cargo ${command} ${args}`,
  probe: ['check', 'test', 'build'].includes(command) ? 'cargo --version' : `cargo ${command} --version`,
  when,
});

const rustfmt = (edition: string, when?: StackRule['when']): StackRule => ({
  // Given a path, rustfmt would also rewrite the modules that the file declares.
  run: `text=$(rustfmt --edition ${edition} < {file}) && printf '%s\\n' "$text" > {file}`,
  files: ['*.rs'],
  when,
});

export const rustStack: Stack = {
  manifests: ['Cargo.toml'],
  workspace: { 'Cargo.toml': String.raw`^\s*\[workspace\b` },
  checks: {
    fmt: [cargo('fmt', '--all --check')],
    lint: [cargo('clippy', '--workspace --all-targets -- -D warnings')],
    typecheck: [cargo('check', '--workspace --all-targets')],
    test: [cargo('test', '--workspace --no-fail-fast')],
    build: [cargo('build', '--workspace')],
    securityscan: [cargo('deny', 'check', { 'deny.toml': true }), cargo('audit', '', { '**/audit.toml': true })],
  },
  format: [rustfmt('2024', { 'Cargo.toml': String.raw`^edition\s*=\s*"2024"` }), rustfmt('2021')],
};
