// Reads a repository's commitlint rules. A configuration in JavaScript is never run: only its literal rules are read.
import { parse } from 'yaml';
import type { Worktree } from '../../../project/repo/worktree.ts';

export interface CommitlintRules {
  /** Subjects must be `type(scope): text`. */
  isConventional: boolean;
  types?: string[];
  scopes?: string[];
  scope?: 'required' | 'forbidden';
  /** `lower` is about the first letter, and `all-lower` about the whole text. */
  letterCase?: 'upper' | 'lower' | 'all-lower';
  maxLength?: number;
  /** Of what follows the type and scope. */
  maxTextLength?: number;
}

const CONFIG_FILE = /^(?:\.commitlintrc(?:\.(?:json|ya?ml|[cm]?[jt]s))?|commitlint\.config\.[cm]?[jt]s)$/;
const COMMENT = /\/\*.*?\*\/|(?<=^|\s)\/\/[^\n]*/gs;
/** `'type-enum': [2, 'always', ['feat']]`, whose value also reads as YAML. */
const LITERAL_RULE = /['"]([a-z]+(?:-[a-z]+)+)['"]\s*:\s*(\[(?:[^[\]]|\[[^[\]]*\])*\])/g;
const CONVENTIONAL_PRESET = /conventional|angular/;
const CONVENTIONAL_HOOK = /^[\s-]*id:\s*["']?(?:conventional-pre-commit|commitizen|commitlint)\b/m;

/** A broken configuration is for the repository's hook to report. */
function parseOrSkip(text: string): unknown {
  try {
    return parse(text, { logLevel: 'error' });
  } catch {
    return undefined;
  }
}

const fieldOf = (value: unknown, name: string): unknown => Object(value)[name];

async function readConfig(worktree: Worktree): Promise<{ extends: string; rules: unknown } | undefined> {
  const name = (await worktree.list('.')).sort().find((it) => CONFIG_FILE.test(it));
  const text = (await worktree.read(name ?? 'package.json')) ?? '';
  if (name && /\.[cm]?[jt]s$/.test(name)) {
    const code = text.replace(COMMENT, '');
    const rules = [...code.matchAll(LITERAL_RULE)].map(([, rule, value = '']) => [
      rule,
      parseOrSkip(value.replace(/\s/g, ' ')),
    ]);
    return { extends: code, rules: Object.fromEntries(rules) };
  }
  const config = name ? parseOrSkip(text) : fieldOf(parseOrSkip(text), 'commitlint');
  return config
    ? { extends: JSON.stringify(fieldOf(config, 'extends') ?? ''), rules: fieldOf(config, 'rules') }
    : undefined;
}

/** Undefined if neither commitlint nor a pre-commit hook for Conventional Commits is set up. */
export async function readCommitlintRules(worktree: Worktree): Promise<CommitlintRules | undefined> {
  const config = await readConfig(worktree);
  if (!config)
    return CONVENTIONAL_HOOK.test((await worktree.read('.pre-commit-config.yaml')) ?? '')
      ? { isConventional: true }
      : undefined;

  /** The rule's value, as a list, if the rule is on and has this condition. */
  const valuesOf = (name: string, condition: 'always' | 'never'): unknown[] | undefined => {
    const [level, when = 'always', value = []] = [fieldOf(config.rules, name) ?? 0].flat();
    return /^0$|Disabled/.test(`${level}`) || when !== condition ? undefined : [value].flat();
  };
  /** Undefined for a list that is computed, and so was read as a variable's name. */
  const namesOf = (name: string) => {
    const isLiteral = Array.isArray(fieldOf(fieldOf(config.rules, name), '2'));
    const names = isLiteral ? valuesOf(name, 'always')?.map(String) : undefined;
    return names?.length && !names.some((it) => it.startsWith('...')) ? names : undefined;
  };

  const hasPreset = CONVENTIONAL_PRESET.test(config.extends);
  const wanted = valuesOf('subject-case', 'always');
  const byPreset = hasPreset && fieldOf(config.rules, 'subject-case') === undefined;
  const bansCapital = byPreset || valuesOf('subject-case', 'never')?.includes('sentence-case');
  const required = wanted?.includes('sentence-case')
    ? 'upper'
    : wanted?.includes('lower-case')
      ? 'all-lower'
      : undefined;
  return {
    isConventional: hasPreset || Boolean(valuesOf('type-enum', 'always') ?? valuesOf('type-empty', 'never')),
    types: namesOf('type-enum'),
    scopes: namesOf('scope-enum'),
    scope: valuesOf('scope-empty', 'never') ? 'required' : valuesOf('scope-empty', 'always') && 'forbidden',
    letterCase: required ?? (bansCapital ? 'lower' : undefined),
    maxLength: Number(valuesOf('header-max-length', 'always')?.[0]) || undefined,
    maxTextLength: Number(valuesOf('subject-max-length', 'always')?.[0]) || undefined,
  };
}
