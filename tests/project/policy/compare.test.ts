import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { builtInGates } from '../../../modules/index.ts';
import { revertUnacceptedLoosenings } from '../../../src/project/policy/compare.ts';
import { DEFAULT_POLICY, mergePolicy } from '../../../src/project/policy/policy.ts';

const policy = (text: string) => mergePolicy(DEFAULT_POLICY, parse(text) ?? {});
const held = (base: string, own: string) =>
  revertUnacceptedLoosenings(policy(base), policy(own), DEFAULT_POLICY, new Set());
const rule = (more = '', paths = '[a, b]') => `rules: [{ id: r, message: m, paths: ${paths}, ${more} }]`;

test.each([
  ['', 'gates: { branch: warn }', 'gates.branch'],
  ['gates: { docs: block }', '', 'gates.docs'],
  ['gates: { test-first: { require: red } }', 'gates: { test-first: block }', 'gates.test-first.require'],
  ['', 'gates: { danger: { allow: [remove-volume] } }', 'gates.danger.allow'],
  ['', 'gates: { secret-scan: { allow: [ab] } }', 'gates.secret-scan.allow'],
  ['gates: { secret-scan: { require_ci: true } }', '', 'gates.secret-scan.require_ci'],
  ['', 'gates: { pr-per-task: { ticket_pattern: . } }', 'gates.pr-per-task.ticket_pattern'],
  ['gates: { file-contracts: { groups: [[a, b]] } }', '', 'gates.file-contracts.groups'],
  ['', 'gates: { mine: { limit: 3 } }', 'gates.mine.limit'],
  ['', 'branches: { protected: [master, develop, trunk] }', 'branches.protected'],
  ['', 'branches: { protected: [main, master, develop, trunk, "!main"] }', 'branches.protected'],
  ['', 'branches: { light: [feat/] }', 'branches.light'],
  ['', 'branches: { light_lines: 51 }', 'branches.light_lines'],
  ['', 'files: { docs: [src/] }', 'files.docs'],
  ['', 'files: { test: [src/] }', 'files.test'],
  ['files: { source: ["*.tf"] }', '', 'files.source'],
  ['', 'specs: { documents: [README.md] }', 'specs.documents'],
  ['', 'specs: { security_rules: [] }', 'specs.security_rules'],
  ['', 'tasks: { files: [] }', 'tasks.files'],
  ['', 'classify: { paths: { trust: [] } }', 'classify.paths.trust'],
  ['', 'checks: { test: "true" }', 'checks.test'],
  ['checks: { lint: eslint }', 'checks: { lint: false }', 'checks.lint'],
  ['', 'stacks: { node: { manifests: [x], checks: {} } }', 'stacks.node'],
  ['', 'loop: { require_human_gates: [] }', 'loop.require_human_gates'],
  ['fleet: { bucket: b }', '', 'fleet.bucket'],
  [rule(), '', 'rules.r'],
  [rule(), rule('mode: ask'), 'rules.r'],
  [rule(), rule('generated: true'), 'rules.r'],
  [rule(), rule('', 'a'), 'rules.r'],
  [rule(), rule('', '[a, b, "!a/x"]'), 'rules.r'],
  [rule(), `${rule()}\ngates: { r: off }`, 'gates.r'],
])('from %j to %j loosens %s, which is undone', (base, own, key) => {
  const { policy: counted, waiting } = held(base, own);
  expect(waiting.map((change) => change.key)).toEqual([key]);
  expect(revertUnacceptedLoosenings(policy(base), counted, DEFAULT_POLICY, new Set()).waiting).toEqual([]);
});

test.each([
  ['', 'gates: { docs: warn, format: off, branch: block, test-first: { require: written } }'],
  ['', 'gates: { secret-scan: { allow: [], require_ci: false }, pr-per-task: { ticket_pattern: "" } }'],
  ['', 'gates: { docs: block, test-first: { require: red }, file-contracts: { groups: [[a, b]] } }'],
  ['gates: { branch: off, secret-scan: { allow: [ab], require_ci: false } }', ''],
  ['', 'branches: { protected: [main, master, develop, trunk, "release/*"], light: [], light_lines: 5 }'],
  ['files: { other: [gen/] }', 'files: { source: ["*.tf"] }'],
  ['', 'classify: { paths: { billing: [pay/] } }\nchecks: { timeout_seconds: 9 }\nfleet: { bucket: b }'],
  ['checks: { lint: false }', 'checks: { lint: eslint }'],
  ['', `${rule('mode: warn')}\ngates: { r: warn }`],
  [rule('mode: warn'), rule('next: n, command: x', '[a, b, c]')],
])('from %j to %j counts at once', (base, own) => {
  expect(held(base, own)).toEqual({ policy: policy(own), waiting: [] });
});

test('the tighter part of a change counts while the looser part waits', () => {
  const { branches, gates } = held('', 'branches: { protected: [live] }\ngates: { docs: block, branch: off }').policy;
  expect(branches.protected).toEqual(['live', 'main', 'master', 'develop', 'trunk']);
  expect(gates).toEqual({ docs: { mode: 'block' }, branch: {} });
});

test("the default modes are the modules' own", () => {
  for (const { id, mode = 'block' } of builtInGates) {
    const waits = (to) =>
      revertUnacceptedLoosenings(DEFAULT_POLICY, policy(`gates: { ${id}: ${to} }`), DEFAULT_POLICY, new Set()).waiting
        .length;
    expect([id, waits('warn'), waits('off')]).toEqual([id, Number(mode === 'block'), Number(mode !== 'off')]);
  }
});
