// Compares two policies setting by setting, and builds one from parts of each.
import { isDeepStrictEqual } from 'node:util';
import { sha256 } from '../../shared/hash.ts';
import type { CustomRule } from './custom-rules.ts';
import type { Policy } from './policy.ts';
import { STRICTNESS } from './strictness.ts';

type Tree = Record<string, unknown>;

/** A setting whose value differs from the base's. */
export interface PolicyChange {
  /** As a policy file spells it, such as `gates.branch` or `rules.vendored`. */
  key: string;
  path: string[];
  /** Undefined where the setting was removed. */
  value: unknown;
  /** Of the key and the value. A person's acceptance is bound to it. */
  digest: string;
}

interface Difference extends PolicyChange {
  loosens: boolean;
  /** The value, less whatever loosens. */
  held: unknown;
}

/** A policy with the project's own rules by id, and its own layer of file classes. */
function treeOf(policy: Policy, global: Policy): Tree {
  const rules = Object.fromEntries(policy.rules.slice(global.rules.length).map((rule) => [rule.id, rule]));
  return { ...policy, rules, files: policy.files.length > global.files.length ? policy.files[0] : {} };
}

function policyOf(tree: Tree, global: Policy): Policy {
  const rules = [...global.rules, ...Object.values(tree.rules as Record<string, CustomRule>)];
  const files = Object.keys(tree.files as Tree).length ? [tree.files, ...global.files] : global.files;
  return { ...tree, rules, files } as Policy;
}

function withValue(tree: Tree | undefined, [key = '', ...rest]: string[], value: unknown): Tree {
  const inner = rest.length ? withValue(tree?.[key] as Tree | undefined, rest, value) : value;
  const { [key]: _, ...others } = tree ?? {};
  return inner === undefined ? others : { ...tree, [key]: inner };
}

const digestOf = (path: string[], value: unknown): string => sha256(JSON.stringify([path, value ?? null]));

const hasRule = ({ rules }: Policy, id: string): boolean => rules.some((rule) => rule.id === id);

const ROWS = STRICTNESS.map(([pattern, stricter]) => ({ parts: pattern.split('.'), stricter }));

function differences(base: Policy, own: Policy, global: Policy): Difference[] {
  function visit(path: string[], before: unknown, value: unknown): Difference[] {
    if (isDeepStrictEqual(before, value)) return [];
    const fits = ({ parts }: (typeof ROWS)[number]) =>
      parts.length === path.length && parts.every((part, at) => part === '*' || part === path[at]);
    const row = ROWS.find(fits);
    const [a, b] = [before ?? {}, value ?? {}] as [Tree, Tree];
    if (!row && typeof a === 'object' && typeof b === 'object')
      return Object.keys({ ...a, ...b }).flatMap((key) => visit([...path, key], a[key], b[key]));
    const id = path[1] ?? '';
    // A rule that is new has no mode to fall from.
    const isNewRule = path[0] === 'gates' && hasRule(own, id) && !hasRule(base, id);
    const held = isNewRule ? value : row ? row.stricter(before, value, { id, base }) : before;
    const key = path.join('.').replace(/^(gates\..+)\.mode$/, '$1');
    return [{ key, value, digest: digestOf(path, value), loosens: !isDeepStrictEqual(held, value), path, held }];
  }
  return visit([], treeOf(base, global), treeOf(own, global));
}

function rebuilt(policy: Policy, global: Policy, changes: Difference[], side: 'value' | 'held'): Policy {
  if (!changes.length) return policy;
  const tree = changes.reduce((so, change) => withValue(so, change.path, change[side]), treeOf(policy, global));
  return policyOf(tree, global);
}

/** `own` with each loosening of `base` undone, unless its digest is accepted. Both lie over `global`. */
export function revertUnacceptedLoosenings(base: Policy, own: Policy, global: Policy, accepted: ReadonlySet<string>) {
  const waiting = differences(base, own, global).filter(({ loosens, digest }) => loosens && !accepted.has(digest));
  return { policy: rebuilt(own, global, waiting, 'held'), waiting: waiting as PolicyChange[] };
}

/** The global policy, with those of a project's settings whose digests are given. */
export function withAcceptedSettings(global: Policy, own: Policy, digests: ReadonlySet<string>): Policy {
  const chosen = differences(global, own, global).filter(({ digest }) => digests.has(digest));
  return rebuilt(global, global, chosen, 'value');
}

/** Whether a policy gives the setting at `path` the value that has this digest. */
export function hasSettingValue(
  policy: Policy,
  global: Policy,
  { path, digest }: Pick<PolicyChange, 'path' | 'digest'>,
): boolean {
  const value = path.reduce<unknown>((tree, key) => (tree as Tree | undefined)?.[key], treeOf(policy, global));
  return digestOf(path, value) === digest;
}
