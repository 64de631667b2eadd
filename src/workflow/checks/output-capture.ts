import { stripVTControlCharacters } from 'node:util';
import type { Env } from '../../shared/caller.ts';
import { sha256 } from '../../shared/hash.ts';
import { isSecretFieldName, MASK, maskSecrets } from '../../shared/secrets/mask.ts';

const TAIL = 4000;
/** Far more than the tail, so that a secret which begins before it is still seen whole. */
const KEPT = 32_000;
const MAX_FAILURE_LINES = 2000;
const MIN_SECRET = 8;

const FAILURE = /fail|error|exception|panic|not ok|[✖✕✗×●]|^\s*\d+\) /i;
const SUCCESS = /^\W*(ok|Subtest)\b|[✓✔√▶]|\bpass(ed|ing)?\b|\bok$|^=== /i;
/** Times, counts, addresses and absolute paths differ between two runs of one failure. */
const INCIDENTAL = /(?<![\w.])(file:)?\/\S*|\w*\d[\w.]*/g;

/** Gives a function that masks the values of the variables whose names say that they are secret. */
export function envSecretMasker(env: Env): (text: string) => string {
  const secrets = Object.entries(env).flatMap(([name, value = '']) =>
    value.length >= MIN_SECRET && isSecretFieldName(name) ? value : [],
  );
  return (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
}

/** What is kept of a command's output, however long that is. */
export class OutputCapture {
  /** A hash for each line that tells of a failure, by which two failing runs can be told apart. */
  readonly failureHashes: string[] = [];
  #end = '';
  #line = '';

  add(text: string): void {
    this.#end = (this.#end + text).slice(-KEPT);
    const lines = (this.#line + text).split('\n');
    this.#line = (lines.pop() as string).slice(0, TAIL);
    for (const raw of lines) {
      if (this.failureHashes.length === MAX_FAILURE_LINES || !FAILURE.test(raw)) continue;
      const line = stripVTControlCharacters(raw.slice(0, 500)).trim();
      if (!SUCCESS.test(line))
        this.failureHashes.push(sha256(line.replace(INCIDENTAL, '').replace(/\W+/g, ' ')).slice(0, 8));
    }
  }

  async tail(env: Env): Promise<string> {
    const text = envSecretMasker(env)(stripVTControlCharacters(this.#end));
    return (await maskSecrets(text)).slice(-TAIL).trim();
  }
}
