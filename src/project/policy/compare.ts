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
  /** A hash of the key and the value, so that an acceptance covers this one value only. */
  digest: string;
}

interface Difference extends PolicyChange {
  loosens: boolean;
  /** The value with its loosening undone. */
  strictValue: unknown;
}

/** Reshapes a policy for comparing: only the project's own rules, keyed by id, and only its own file classes. */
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

function differences(base: Policy, policy: Policy, global: Policy): Difference[] {
  function visit(path: string[], before: unknown, value: unknown): Difference[] {
    if (isDeepStrictEqual(before, value)) return [];
    const matches = ({ parts }: (typeof ROWS)[number]) =>
      parts.length === path.length && parts.every((part, at) => part === '*' || part === path[at]);
    const row = ROWS.find(matches);
    const [a, b] = [before ?? {}, value ?? {}] as [Tree, Tree];
    if (!row && typeof a === 'object' && typeof b === 'object')
      return Object.keys({ ...a, ...b }).flatMap((key) => visit([...path, key], a[key], b[key]));
    const id = path[1] ?? '';
    // A new rule had no mode before, so no mode for it is a loosening.
    const isNewRule = path[0] === 'gates' && hasRule(policy, id) && !hasRule(base, id);
    const strictValue = isNewRule ? value : row ? row.stricter(before, value, { id, base }) : before;
    const key = path.join('.').replace(/^(gates\..+)\.mode$/, '$1');
    const loosens = !isDeepStrictEqual(strictValue, value);
    return [{ key, value, digest: digestOf(path, value), loosens, path, strictValue }];
  }
  return visit([], treeOf(base, global), treeOf(policy, global));
}

function withChanges(policy: Policy, global: Policy, changes: Difference[], side: 'value' | 'strictValue'): Policy {
  if (!changes.length) return policy;
  const tree = changes.reduce((result, change) => withValue(result, change.path, change[side]), treeOf(policy, global));
  return policyOf(tree, global);
}

/** Undoes each way in which `policy` loosens `base`, unless its digest is `accepted`. Both must be merged onto `global`. */
export function revertUnacceptedLoosenings(
  base: Policy,
  policy: Policy,
  global: Policy,
  accepted: ReadonlySet<string>,
) {
  const waiting = differences(base, policy, global).filter(({ loosens, digest }) => loosens && !accepted.has(digest));
  return { policy: withChanges(policy, global, waiting, 'strictValue'), waiting: waiting as PolicyChange[] };
}

/** The global policy, with those of a project's settings whose digests are given. */
export function withAcceptedSettings(global: Policy, policy: Policy, digests: ReadonlySet<string>): Policy {
  const chosen = differences(global, policy, global).filter(({ digest }) => digests.has(digest));
  return withChanges(global, global, chosen, 'value');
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
