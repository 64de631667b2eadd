import { stripVTControlCharacters } from 'node:util';
import type { Env } from '../../shared/caller.ts';
import { sha256 } from '../../shared/hash.ts';
import { isSecretFieldName, MASK, maskSecrets } from '../../shared/secrets/mask.ts';

const TAIL_LENGTH = 4000;
/** Much longer than the tail, so that a secret which starts before the tail is still recognised and masked. */
const BUFFER_LENGTH = 32_000;
const MAX_FAILURE_LINES = 2000;
const MIN_SECRET_LENGTH = 8;

const FAILURE = /fail|error|exception|panic|not ok|[✖✕✗×●]|^\s*\d+\) /i;
const SUCCESS = /^\W*(ok|Subtest)\b|[✓✔√▶]|\bpass(ed|ing)?\b|\bok$|^=== /i;
/** Times, counts, addresses and absolute paths differ between two runs of one failure. */
const VOLATILE = /(?<![\w.])(file:)?\/\S*|\w*\d[\w.]*/g;

/** Returns a function that masks the values of variables with secret-looking names, such as `DB_PASSWORD`. */
export function envSecretMasker(env: Env): (text: string) => string {
  const secrets = Object.entries(env).flatMap(([name, value = '']) =>
    value.length >= MIN_SECRET_LENGTH && isSecretFieldName(name) ? value : [],
  );
  return (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
}

/** Keeps a bounded summary of a command's output, however long the output is. */
export class OutputCapture {
  /** A hash of each line that reports a failure. They show whether an unknown runner failed in a new way. */
  readonly failureHashes: string[] = [];
  #buffer = '';
  #partialLine = '';

  add(text: string): void {
    this.#buffer = (this.#buffer + text).slice(-BUFFER_LENGTH);
    const lines = (this.#partialLine + text).split('\n');
    this.#partialLine = (lines.pop() as string).slice(0, TAIL_LENGTH);
    for (const raw of lines) {
      if (this.failureHashes.length === MAX_FAILURE_LINES || !FAILURE.test(raw)) continue;
      const line = stripVTControlCharacters(raw.slice(0, 500)).trim();
      if (!SUCCESS.test(line))
        this.failureHashes.push(sha256(line.replace(VOLATILE, '').replace(/\W+/g, ' ')).slice(0, 8));
    }
  }

  /** The end of the output, with secrets masked. */
  async tail(env: Env): Promise<string> {
    const text = envSecretMasker(env)(stripVTControlCharacters(this.#buffer));
    return (await maskSecrets(text)).slice(-TAIL_LENGTH).trim();
  }
}
