// What a change to one file does, going by its two texts alone.

import { type ChangeNature, compareCode } from './code-change.ts';
import { withoutLogLines } from './log-lines.ts';
import { compareMarkup, isTemplate } from './markup.ts';

/** A longer file would keep a hook waiting for seconds. */
const MAX_LENGTH = 500_000;
const MAX_TEMPLATE_LENGTH = 200_000;

/** A name such as `VERSION`, `__version__` or `appVersion`, and the dotted number or the tuple that it is given. */
const VERSION_NUMBER =
  /\b(\w*version\w*)(["']?(?: *: *&?[\w']+(?: str)?| string)? *(?::=|[:=]|\(| ) *)(?:["']v?\d+\.\d[\w.+-]*["']|\(\d+, *\d+[\w"', ]*\))/gi;
const VERSION_PART = /\b(\w*(?:version_?(?:major|minor|patch)|(?:major|minor|patch)_?version))( *=? *)\d+/gi;
/** These name a version that the code asks for or speaks, rather than its own. */
const OTHER_VERSION =
  /min(?!or)|max|requir|support|api|protocol|schema|tls|ssl|http|target|default|check|parse|compare|^(?:con|in|re|di)version/i;

/** Go has a dependency's major version in the path that imports it. */
const GO_MAJOR_VERSION = /^((?:import)?[ \t]*(?:\w+ )?"[\w-]+\.[\w./-]+?)[/.]v\d+(?=(?:\/[\w./-]+)?"$)/gm;

function withoutVersionNumbers(text: string): string {
  const blank = (found: string, name: string, between: string) =>
    OTHER_VERSION.test(name) ? found : `${name}${between}0`;
  return text.replace(VERSION_NUMBER, blank).replace(VERSION_PART, blank).replace(GO_MAJOR_VERSION, '$1');
}

async function compare(path: string, before: string, after: string): Promise<ChangeNature> {
  const scripts = compareMarkup(path, before, after);
  if (!scripts) return compareCode(path, before, after);
  if (!scripts.isSameMarkup) return { kind: 'behaviour' };
  return compareCode(`${path}.ts`, scripts.before, scripts.after);
}

/** `before` is empty for a new file. */
export async function natureOfChange(path: string, before: string, after: string): Promise<ChangeNature> {
  const [old, now] = [before, after].map((text) =>
    withoutVersionNumbers(text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n')),
  ) as [string, string];
  if (old === now) return { kind: 'none' };
  if (Math.max(old.length, now.length) > (isTemplate(path) ? MAX_TEMPLATE_LENGTH : MAX_LENGTH))
    return { kind: 'behaviour' };
  const nature = await compare(path, old, now);
  // A new file that only prints is a program of its own.
  if (nature.kind !== 'behaviour' || !old.trim()) return nature;
  const [quietOld, quietNow] = [withoutLogLines(path, old), withoutLogLines(path, now)];
  const hasLogLines = quietOld !== old || quietNow !== now;
  return hasLogLines && (await compare(path, quietOld, quietNow)).kind === 'none' ? { kind: 'logging' } : nature;
}
