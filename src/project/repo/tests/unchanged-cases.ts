// Keeps a hook quick on a very large test file, by cutting out most of the cases that a change did not touch.
import { unmatched } from './unmatched.ts';

const HEAD = String.raw`(?:(?:@Test|#\[test\]|\[(?:Fact|Test)\])\n\1\w|(?:test|it)[( ]['"\x60]|(?:async )?def test|func Test|public function test|TEST\w*\()`;
/** A case in its most ordinary form: the heading, the lines indented under it, and the closing line. */
const PLAIN_CASE = new RegExp(String.raw`^([ \t]*)${HEAD}.*\n(?:\1[ \t{].*\n|\n)*(?:\1(?:\}\)?;?|end)\n+)?`, 'gm');
/** These affect other cases, or may hide where this one ends. */
const NOT_PLAIN = /only|skip|todo|\/\*|\*\/|"""|'''|`[^`\n]*\n|\{\s*\}\)?;?\s*$/i;

function isBalanced(text: string): boolean {
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === '(' || char === '{') depth++;
    else if (char === ')' || char === '}') depth--;
  }
  return depth === 0;
}

interface Follower {
  start: number;
  text: string;
  /** With the case before it, so that a case which moved to another suite does not look unchanged. */
  key: string;
}

/** The plain cases that directly follow another. The first of a run is left to show how its suite changed. */
function followersIn(file: string): Follower[] {
  const followers: Follower[] = [];
  let previous = { start: -1, end: -1 };
  for (const { 0: text, index: start } of file.matchAll(PLAIN_CASE)) {
    if (NOT_PLAIN.test(text) || !isBalanced(text)) continue;
    const end = start + text.length;
    if (previous.end === start) followers.push({ start, text, key: file.slice(previous.start, end) });
    previous = { start, end };
  }
  return followers;
}

function cut(file: string, followers: Follower[], changed: Follower[]): { kept: string; removed: string } {
  const stays = new Set(changed);
  const result = { kept: '', removed: '' };
  let done = 0;
  for (const { start, text } of followers.filter((it) => !stays.has(it))) {
    result.kept += file.slice(done, start);
    result.removed += text;
    done = start + text.length;
  }
  result.kept += file.slice(done);
  return result;
}

/** Both versions without the same cases, and the code of those cases. */
export function withoutUnchangedCases(oldText: string, newText: string) {
  const [before, after] = [oldText.replaceAll('\r\n', '\n'), newText.replaceAll('\r\n', '\n')];
  const old = followersIn(before);
  if (!old.length) return { before, after, unchanged: '' };
  const now = followersIn(after);
  const [removed, added] = unmatched(old, now, ({ key }) => key);
  const { kept, removed: unchanged } = cut(after, now, added);
  return { before: cut(before, old, removed).kept, after: kept, unchanged };
}
