/** The base of the tokenizers: a position in a text. Every pattern must have the sticky flag. */
export class Scanner {
  protected at = 0;

  constructor(readonly text: string) {}

  protected peek(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    return pattern.exec(this.text);
  }

  /** Like `peek`, but moves past the match. */
  protected take(pattern: RegExp | undefined): RegExpExecArray | null {
    const match = pattern ? this.peek(pattern) : null;
    this.at += match?.[0].length ?? 0;
    return match;
  }
}
