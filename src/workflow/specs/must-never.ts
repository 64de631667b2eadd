import { join } from 'node:path';
import picomatch from 'picomatch';
import type { Project } from '../../project/project.ts';
import { listDir, readText, relativePosixPath, resolveRealPath, statOf } from '../../shared/files.ts';
import { globMatcher } from '../../shared/globs.ts';
import { sha256 } from '../../shared/hash.ts';
import { isNestedUnder, type MarkdownBlock, parseMarkdownBlocks } from '../../shared/parsing/markdown-blocks.ts';
import { withoutNuls } from '../../shared/secrets/nul-padding.ts';

export interface MustNeverRule {
  /** A hash of the words, so it stays the same when the rule is reordered, rewrapped or moved to another file. */
  id: string;
  text: string;
  /** Relative to the project root. */
  file: string;
  line: number;
}

/** At the start of a statement, any letter case counts. Later on it must be in capitals, and not in backticks. */
const OPENING = /^[^\p{L}\p{N}`]*must[ -]never\s*(?::|$)/iu;
const WITHIN = /(?<!`)\bMUST NEVER\s*:/;
const SHORT_ID = 4;
const LONG_ID = 8;

/** If nothing follows the words MUST NEVER, each list item beneath them is a rule. */
function* rulesIn(text: string): Generator<Pick<MustNeverRule, 'text' | 'line'>> {
  let label: MarkdownBlock | undefined;
  for (const block of parseMarkdownBlocks(text, (line) => OPENING.test(line) || WITHIN.test(line))) {
    if (label && !isNestedUnder(label, block)) label = undefined;
    const found = OPENING.exec(block.text) ?? WITHIN.exec(block.text);
    const rule = block.text.slice(found ? found.index + found[0].length : 0).replace(/^[\s|]+/, '');
    if (found && !rule) label = block;
    else if (found || (label && block.kind === 'item')) yield { text: rule, line: block.line };
  }
}

/** Links are followed, as rules are often shared between projects that way. */
function* filesAt(path: string, seen: Set<string>): Generator<string> {
  if (!statOf(path)?.isDirectory()) return yield path;
  const real = resolveRealPath(path);
  if (seen.has(real)) return;
  seen.add(real);
  for (const { name } of listDir(path))
    if (name !== '.git' && name !== 'node_modules') yield* filesAt(join(path, name), seen);
}

function digestOf(text: string): string {
  const lowerCase = text.normalize().toLowerCase();
  return sha256(lowerCase.match(/[\p{L}\p{N}]+/gu)?.join(' ') ?? '');
}

/** The `MUST NEVER:` lines of the project's security rules. One that is written twice counts once. */
export function readMustNeverRules({ root, policy }: Project): MustNeverRule[] {
  const globs = policy.specs.security_rules;
  const bases = globs.filter((glob) => !glob.startsWith('!')).map((glob) => picomatch.scan(glob).base);
  const found = bases.flatMap((base) => [...filesAt(join(root, base), new Set())]);
  const files = [...new Set(found)].map((path) => relativePosixPath(root, path)).filter(globMatcher(globs));
  const rules = new Map<string, Omit<MustNeverRule, 'id'>>();
  for (const file of files.sort()) {
    // Dropping NULs lets a file that was saved as UTF-16 be read, so that its rules are not silently ignored.
    for (const { text, line } of rulesIn(withoutNuls(readText(join(root, file)) ?? ''))) {
      if (!rules.has(digestOf(text))) rules.set(digestOf(text), { text, file, line });
    }
  }
  const prefixes = [...rules.keys()].map((digest) => digest.slice(0, SHORT_ID));
  const isShared = (start = '') => prefixes.indexOf(start) !== prefixes.lastIndexOf(start);
  return [...rules].map(([digest, rule], at) => ({
    id: `MN-${digest.slice(0, isShared(prefixes[at]) ? LONG_ID : SHORT_ID)}`,
    ...rule,
  }));
}
