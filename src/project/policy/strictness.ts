// Which of two values of a setting is the stricter. Where that cannot be told, as with a command, any change loosens.
import { isDeepStrictEqual } from 'node:util';
import type { CustomRule } from './custom-rules.ts';
import type { Mode, Policy } from './policy.ts';

/** Gives `own`, less whatever makes it looser than `base`. Either may be undefined. */
// biome-ignore lint/suspicious/noExplicitAny: the schema has checked each value, and its row in the table knows the type
type Stricter = (base: any, own: any, at: { id: string; base: Policy }) => unknown;

/** The built-in gates that do not block unless a policy says so. */
export const DEFAULT_MODES: Record<string, Mode> = { docs: 'warn', format: 'off' };
const BY_STRICTNESS = ['off', 'warn', 'ask', 'block'];

const isWeaker = (own = 'block', base = 'block') => BY_STRICTNESS.indexOf(own) < BY_STRICTNESS.indexOf(base);
const isException = (item: unknown) => typeof item === 'string' && item.startsWith('!');
const has = (list: unknown[], item: unknown) => list.some((it) => isDeepStrictEqual(it, item));

/** The base's entries that `restricts` picks must stay, and no other entry may be new. */
const list =
  (restricts: (item: unknown) => boolean) =>
  (base: unknown, own: unknown): unknown => {
    const [before, after] = [[base ?? []].flat(), [own ?? []].flat()];
    const held = [
      ...after.filter((item) => restricts(item) || has(before, item)),
      ...before.filter((item) => restricts(item) && !has(after, item)),
    ];
    return isDeepStrictEqual(held, after) ? own : held;
  };

const mayGrow = list((item) => !isException(item));
const mayShrink = list(isException);
const mayFall: Stricter = (base, own) => Math.min(base, own);
const mayRise: Stricter = (base, own) => Math.max(base, own);
const fixed: Stricter = (base) => base;
const free: Stricter = (_, own) => own;

/** For a setting with one strict value, which may also be its default. */
const strictAt =
  (strict: unknown, usual?: unknown): Stricter =>
  (base, own) =>
    (base ?? usual) === strict && (own ?? usual) !== strict ? base : own;

const gateMode: Stricter = (base, own, { id, base: policy }) => {
  const rule = policy.rules.find((it) => it.id === id);
  const usual = rule ? rule.mode?.replace('ask', 'block') : DEFAULT_MODES[id];
  return isWeaker(own ?? usual, base ?? usual) ? base : own;
};

function rule(base: CustomRule | undefined, own: CustomRule | undefined): CustomRule | undefined {
  if (!base || !own) return base ?? own;
  const held = {
    ...own,
    paths: base.paths ? mayGrow(base.paths, own.paths) : own.paths,
    command: mayGrow(base.command, own.command),
    mode: isWeaker(own.mode, base.mode) ? base.mode : own.mode,
    generated: own.generated && base.paths ? base.generated : own.generated,
  };
  return JSON.parse(JSON.stringify(held));
}

/** The first row that fits a setting counts. `*` stands for any one key. */
export const STRICTNESS: [pattern: string, stricter: Stricter][] = [
  ['gates.*.mode', gateMode],
  ['gates.*.optional', free],
  ['gates.test-first.require', strictAt('red')],
  ['gates.secret-scan.allow', mayShrink],
  ['gates.secret-scan.allow_files', mayShrink],
  ['gates.secret-scan.require_ci', strictAt(true, true)],
  ['gates.pr-per-task.ticket_pattern', (base, own) => own && base],
  ['gates.file-contracts.groups', mayGrow],
  ['gates.*.*', fixed],
  ['rules.*', rule],
  ['branches.protected', mayGrow],
  ['branches.light', mayShrink],
  ['branches.light_lines', mayFall],
  ['files.source', mayGrow],
  // A file that becomes a test needs none of its own, and one that stops being a test is no longer held as one.
  ['files.test', (base, own) => (base?.length || own?.length ? base : own)],
  ['files.*', mayShrink],
  ['specs.security_rules', mayGrow],
  ['specs.*', mayShrink],
  ['tasks.lapse_minutes', mayRise],
  ['tasks.*', fixed],
  ['classify.*.*', mayGrow],
  ['checks.timeout_seconds', free],
  ['checks.*', (base, own) => (base === false ? own : base)],
  ['stacks.*', fixed],
  ['loop.require_human_gates', mayGrow],
  ['loop.max_iterations', mayFall],
  ['loop.cost_ceiling_usd', mayFall],
  ['loop.max_minutes', mayFall],
  ['loop.open_pr', strictAt(false)],
  ['loop.pr_draft', strictAt(true)],
  ['loop.*', free],
  ['fleet.lease_seconds', free],
  ['fleet.*', (base, own, { base: policy }) => (policy.fleet.bucket ? base : own)],
  ['resident.*', free],
  ['retention.*', free],
];
