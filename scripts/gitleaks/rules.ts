// Reads gitleaks' config, and turns each rule whose secret has a fixed prefix into JavaScript patterns.
import { readFileSync } from 'node:fs';
import { type AST, RegExpParser } from '@eslint-community/regexpp';
import { parse } from 'smol-toml';

interface ConfigRule {
  id: string;
  description: string;
  regex?: string;
  entropy?: number;
  path?: string;
}

/** One of the forms that a rule's secret takes. */
export interface Form {
  /** Matches the secret alone, without the text around it. */
  pattern: string;
  prefixes: string[];
  /** The rule matches only where the secret is assigned to a name that holds this word. */
  name?: string;
}

export interface PrefixRule extends ConfigRule {
  forms: Form[];
}

const MIN_PREFIX = 2;
/** The pieces that gitleaks' own generator puts before and after a secret. */
const AFTER_NAME = String.raw`[\x60'"\s=]{0,5}`;
const NAME = /([A-Za-z_]+)\)+\(\?:\[ \\t/;
const END = String.raw`(?:[\x60'"\s;]|\\[nr]|$)`;
const OTHER_ENDS = /\(\?:(?:\[\^[^\]]*\]\|\\z|\[\\x60[^()]*\|\\b)\)$/;
const GO_TOKEN = /\(\?-?[is](?::|\))|\(\?P<\w+>|\(\?:|\[(?:\[:\w+:\]|\\.|[^\]])+\]|\\.|./gs;

const bothCases = (set: string) =>
  set.replace(/\\.|[a-z]-[a-z]/gi, (range) => {
    const other = /^[a-z]/.test(range) ? range.toUpperCase() : range.toLowerCase();
    return range.startsWith('\\') || set.includes(other) ? range : range + other;
  });

/** Node 20 has no inline flags, so `(?i)` widens the ranges of letters. An issuer never varies the case of the rest. */
function toJavaScript(go: string, ignoresCase: boolean): string {
  const scopes = [ignoresCase];
  return go.replace(GO_TOKEN, (token) => {
    if (token.startsWith('[')) {
      const set = token.replace('[:alnum:]', 'A-Za-z0-9');
      return scopes.at(-1) ? bothCases(set) : set;
    }
    if (token === ')') scopes.pop();
    // No rule means "any character" by a bare dot.
    if (token === '.') return '\\.';
    if (!token.startsWith('(')) return token === '\\b' ? '' : token;
    const setsFlagOnly = token.endsWith(')');
    const outer = (setsFlagOnly ? scopes.pop() : scopes.at(-1)) ?? false;
    scopes.push(token.startsWith('(?i') || (outer && !token.startsWith('(?-i')));
    return setsFlagOnly ? '' : '(?:';
  });
}

/** Splits at each `|` that is not inside a longer sequence. */
const branchesOf = ({ alternatives }: AST.Pattern | AST.Group): AST.Alternative[] =>
  alternatives.flatMap((branch) => {
    const [first, second] = branch.elements;
    return first?.type === 'Group' && !second ? branchesOf(first) : [branch];
  });

/** The literal texts that a match of these elements can start with. */
function prefixesOf([first, ...rest]: AST.Element[], start = ''): string[] {
  if (first?.type === 'Character') return prefixesOf(rest, start + String.fromCodePoint(first.value));
  if (first?.type !== 'Group' || start.length >= 4) return [start];
  return first.alternatives.flatMap(({ elements }) => prefixesOf([...elements, ...rest], start));
}

function formsOf(regex: string): Form[] {
  return regex.split(`${END}|`).flatMap((part) => {
    const secret = (part.split(AFTER_NAME).at(-1) ?? '').replace(END, '').replace(OTHER_ENDS, '');
    const source = toJavaScript(secret, regex.startsWith('(?i)'));
    return branchesOf(new RegExpParser().parsePattern(source))
      .map(({ raw, elements }) => ({
        pattern: raw,
        prefixes: [...new Set(prefixesOf(elements))],
        name: part.includes(AFTER_NAME) ? NAME.exec(part)?.[1]?.toLowerCase() : undefined,
      }))
      .filter(({ prefixes }) => prefixes.every(({ length }) => length >= MIN_PREFIX));
  });
}

/** These match a command or a key's armour, and no issuer's token. */
const NOT_A_TOKEN = /^(?:curl-|private-key$)/;

export function readPrefixRules(configPath: string): PrefixRule[] {
  const { rules } = parse(readFileSync(configPath, 'utf8')) as unknown as { rules: ConfigRule[] };
  return rules
    .filter(({ id, path }) => !path && !NOT_A_TOKEN.test(id))
    .map((rule) => ({ ...rule, forms: formsOf(rule.regex ?? '') }))
    .filter(({ forms }) => forms.length > 0);
}
