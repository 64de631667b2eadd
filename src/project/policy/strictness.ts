// For each setting, which of two values is stricter. Where that cannot be decided, as with a command, any change loosens.

import { isDeepStrictEqual } from 'node:util';
import schema from '../../../schemas/policy.schema.json';
import type { CustomRule } from './custom-rules.ts';
import type { Policy } from './policy.ts';

/** Returns `value` with anything that makes it looser than `base` undone. Either may be undefined. */
// biome-ignore lint/suspicious/noExplicitAny: the schema has checked each value, and its row in the table knows the type
type Stricter = (base: any, value: any, at: { id: string; base: Policy }) => unknown;

/** The built schema has the default mode of each built-in gate that does not block. */
const BUILT_IN_GATES: Record<string, { description: string; default?: string }> = schema.properties.gates.properties;
const BY_STRICTNESS = ['off', 'warn', 'ask', 'block'];

const isWeaker = (value = 'block', base = 'block') => BY_STRICTNESS.indexOf(value) < BY_STRICTNESS.indexOf(base);
const isException = (item: unknown) => typeof item === 'string' && item.startsWith('!');
const has = (list: unknown[], item: unknown) => list.some((it) => isDeepStrictEqual(it, item));

/** For lists: entries for which `restricts` is true may be added but not removed, and the others removed but not added. */
const list =
  (restricts: (item: unknown) => boolean) =>
  (base: unknown, value: unknown): unknown => {
    const [before, after] = [[base ?? []].flat(), [value ?? []].flat()];
    const stricter = [
      ...after.filter((item) => restricts(item) || has(before, item)),
      ...before.filter((item) => restricts(item) && !has(after, item)),
    ];
    return isDeepStrictEqual(stricter, after) ? value : stricter;
  };

const mayGrow = list((item) => !isException(item));
const mayShrink = list(isException);
const mayFall: Stricter = (base, value) => Math.min(base, value);
const mayRise: Stricter = (base, value) => Math.max(base, value);
const anyChangeLoosens: Stricter = (base) => base;
const neverLoosens: Stricter = (_, value) => value;

/** For a setting with one strict value. */
const strictAt =
  (strict: unknown): Stricter =>
  (base, value) =>
    base === strict && value !== strict ? base : value;

const gateMode: Stricter = (base, value, { id, base: policy }) => {
  const rule = policy.rules.find((it) => it.id === id);
  const byDefault = rule ? rule.mode?.replace('ask', 'block') : BUILT_IN_GATES[id]?.default;
  return isWeaker(value ?? byDefault, base ?? byDefault) ? base : value;
};

function rule(base: CustomRule | undefined, value: CustomRule | undefined): CustomRule | undefined {
  if (!base || !value) return base ?? value;
  const stricter = {
    ...value,
    paths: base.paths ? mayGrow(base.paths, value.paths) : value.paths,
    command: mayGrow(base.command, value.command),
    mode: isWeaker(value.mode, base.mode) ? base.mode : value.mode,
    generated: value.generated && base.paths ? base.generated : value.generated,
  };
  return JSON.parse(JSON.stringify(stricter));
}

/** The first row that matches a setting is used. `*` stands for any one key. */
export const STRICTNESS: [pattern: string, stricter: Stricter][] = [
  ['gates.*.mode', gateMode],
  ['gates.*.optional', neverLoosens],
  ['gates.test-first.require', strictAt('red')],
  ['gates.danger.allow', mayShrink],
  ['gates.secret-scan.allow', mayShrink],
  ['gates.secret-scan.allow_files', mayShrink],
  ['gates.secret-scan.require_ci', strictAt(true)],
  ['gates.pr-per-task.ticket_pattern', (base, value) => value && base],
  ['gates.file-contracts.groups', mayGrow],
  ['gates.*.*', anyChangeLoosens],
  ['rules.*', rule],
  ['branches.protected', mayGrow],
  ['branches.light', mayShrink],
  ['branches.light_lines', mayFall],
  ['files.source', mayGrow],
  // Both directions loosen: a file that becomes a test needs no test itself, and one that stops being one is not protected.
  ['files.test', (base, value) => (base?.length || value?.length ? base : value)],
  ['files.*', mayShrink],
  ['specs.security_rules', mayGrow],
  ['specs.*', mayShrink],
  ['tasks.lapse_minutes', mayRise],
  ['tasks.*', anyChangeLoosens],
  ['classify.*.*', mayGrow],
  ['checks.timeout_seconds', neverLoosens],
  ['checks.*', (base, value) => (base === false ? value : base)],
  ['stacks.*', anyChangeLoosens],
  ['loop.require_human_gates', mayGrow],
  ['loop.max_iterations', mayFall],
  ['loop.cost_ceiling_usd', mayFall],
  ['loop.max_minutes', mayFall],
  ['loop.open_pr', strictAt(false)],
  ['loop.pr_draft', strictAt(true)],
  ['loop.*', neverLoosens],
  ['fleet.lease_seconds', neverLoosens],
  ['fleet.*', (base, value, { base: policy }) => (policy.fleet.bucket ? base : value)],
  ['resident.*', neverLoosens],
  ['retention.*', neverLoosens],
];
