// Tells the files that a program writes from those that people and agents do.
import { appendFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import picomatch from 'picomatch';
import { readText } from '../../../shared/files.ts';
import { sha256 } from '../../../shared/hash.ts';
import { splitLines } from '../../../shared/text.ts';
import type { Checkout } from '../checkout.ts';
import { fileStem } from '../test-path.ts';
import type { Worktree } from '../worktree.ts';

const HEADER_LENGTH = 2000;
/** The comments, and the few statements that a language wants even before them. */
const PREAMBLE =
  /^(?:\s|\/\*[\s\S]*?(?:\*\/|$)|"""[\s\S]*?(?:"""|$)|<!--[\s\S]*?-->|(?:\/\/|#|--|;|%|<\?php|package |['"]use strict).*)*/;
const SAYS_GENERATED =
  /@generated\b|<auto-?generated|generated\b.*\bdo not (?:edit|modify)|do not (?:edit|modify)\b.*generated|^\W*(?:(?:this |the )?(?:file|code|module|class) (?:is |was |has been )?)?(?:auto(?:matically)?[- ]?generated|generated (?:automatically|by|from|with|using|code))\b/i;

/** The comment near the top of a file that says that a program wrote it. */
export function generatedHeader(text = ''): string | undefined {
  const start = text.slice(0, HEADER_LENGTH);
  if (!/generated/i.test(start)) return undefined;
  return splitLines(PREAMBLE.exec(start)?.[0] ?? '')
    .find((line) => SAYS_GENERATED.test(line))
    ?.trim();
}

const typedHeadersFile = ({ commonDir }: Worktree) => join(commonDir, 'strut-typed-headers');
const recordOf = (path: string, header: string) => sha256(`${path}\0${header}`);

/** The header that a tool call is about to type into a file. */
async function headerBeingTyped({ pending, worktree }: Checkout, path: string): Promise<string | undefined> {
  const header = generatedHeader(pending.files.get(path)?.content);
  return header && !generatedHeader(await worktree.read(path)) ? header : undefined;
}

/** Remembers the headers that a tool call types, since afterwards nothing tells them from a program's. */
export async function recordTypedHeaders(checkout: Checkout): Promise<void> {
  for (const path of checkout.pending.files.keys()) {
    const header = await headerBeingTyped(checkout, path);
    if (header) appendFileSync(typedHeadersFile(checkout.worktree), `${recordOf(path, header)}\n`);
  }
}

/** Whether the `.gitattributes` files that `read` gives mark a file as generated or vendored. The last rule that fits decides. */
async function isMarked(path: string, read: (path: string) => Promise<string | undefined>): Promise<boolean> {
  const folders = path.split('/').map((_, at, parts) => parts.slice(0, at).join('/'));
  const texts = await Promise.all(folders.map((folder) => read(posix.join(folder, '.gitattributes'))));
  const marks = new Map<string, boolean>();
  for (const [at, folder] of folders.entries())
    for (const line of splitLines(texts[at] ?? '').filter((it) => it.includes('linguist-'))) {
      const [pattern = '', ...attributes] = line.trim().split(/\s+/);
      const glob = pattern.includes('/') ? pattern.replace(/^\//, '') : `**/${pattern}`;
      if (pattern.startsWith('#') || !glob || !picomatch.isMatch(posix.relative(folder, path), glob, { dot: true }))
        continue;
      for (const attribute of attributes) {
        const [, unset, name, value] = /^([-!]?)linguist-(generated|vendored)(?:=(.*))?$/.exec(attribute) ?? [];
        if (name) marks.set(name, !unset && value !== 'false');
      }
    }
  return [...marks.values()].includes(true);
}

/** Whether the repository shows where a new generated file could come from: its generator, its input, or a file like it. */
async function hasKnownOrigin(checkout: Checkout, path: string, header: string): Promise<boolean> {
  const { worktree } = checkout;
  if (await isMarked(path, (file) => checkout.read(file))) return true;
  const words = header.replace(/^\W+|\W+$/g, '');
  const holders = await worktree.git.fields(['grep', '-lzIF', '-e', words], { tolerate: [1] });
  const base = await checkout.base();
  for (const file of holders.filter((it) => it !== path))
    if (!generatedHeader(await checkout.read(file)) || (base && generatedHeader(await worktree.textAt(base, file))))
      return true;
  const opening = (await checkout.read(path))?.slice(0, HEADER_LENGTH) ?? '';
  const isInput = (file: string) =>
    /\.(?:proto|graphql|gql|prisma|thrift|fbs|avsc|g4|peggy|pegjs|y|rl)$|(?:openapi|swagger)[^/]*$/i.test(file) &&
    (/openapi|swagger/i.test(opening) || `${path} ${opening}`.toLowerCase().includes(fileStem(file).toLowerCase()));
  const named = new Set(
    `${header} ${/source: *(\S+)/i.exec(opening)?.[1]}`.match(/[\w./-]+\.\w+/g)?.map((it) => posix.basename(it)),
  );
  return (await worktree.filesUnder('')).some(
    (file) => file !== path && (isInput(file) || named.has(posix.basename(file))),
  );
}

/**
 * Whether a program writes this file. The base can say so by an attribute or a header, and a new header counts unless
 * strut saw it being typed. In CI strut has seen nothing, so a new header needs more.
 */
export async function isGenerated(checkout: Checkout, path: string, { inCi = false } = {}): Promise<boolean> {
  const { worktree } = checkout;
  const base = await checkout.base();
  const onBase = async (file: string) => base && worktree.textAt(base, file);
  const [old, marked, vendorList] = await Promise.all([
    onBase(path),
    isMarked(path, onBase),
    path.startsWith('vendor/') && onBase('vendor/modules.txt'),
  ]);
  if (marked || vendorList || generatedHeader(old)) return true;
  const header = generatedHeader(await checkout.read(path));
  if (!header || (await headerBeingTyped(checkout, path))) return false;
  if (readText(typedHeadersFile(worktree))?.includes(recordOf(path, header))) return false;
  return !inCi || hasKnownOrigin(checkout, path, header);
}
