import type { ParsedScript, Redirection, Word, WordPart } from 'unbash';
import { homeDir } from '../../shared/caller.ts';
import { mapInOrder } from '../collections.ts';
import { glob } from '../glob.ts';
import { concatLazyText, MAX_TEXT_LENGTH, type ShellIo, stdinOf } from '../lazy-text.ts';
import { type LazyText, UNKNOWN } from '../program-call.ts';
import { hasWildcard, quotePattern, unquotePattern } from '../shell-pattern.ts';
import { evaluateArithmetic, numberText } from './arithmetic.ts';
import { expandBraces } from './braces.ts';
import { expandParameter } from './parameter-expansion.ts';
import type { Shell } from './shell.ts';

/** Part of a word. `split` comes from an unquoted expansion and is split on `IFS`; `gap` separates an array's items. */
interface Piece {
  text: string;
  role: 'literal' | 'pattern' | 'split' | 'gap';
}

const MAX_FIELDS = 50_000;
const MAX_SPLIT = 1 << 18;
const GAP: Piece = { text: ' ', role: 'gap' };

const literal = (text: string): Piece => ({ text, role: 'literal' });

const joinPieces = (pieces: Piece[]) =>
  pieces.reduce((size, { text }) => size + text.length, 0) > MAX_TEXT_LENGTH
    ? UNKNOWN
    : pieces.map(({ text }) => text).join('');

const asPattern = ({ text, role }: Piece) => (role === 'literal' ? quotePattern(text) : text.replaceAll('\\', '\\\\'));

/** Expands words as bash does, running the substitutions in them. */
export class WordExpander {
  constructor(
    readonly shell: Shell,
    readonly io: ShellIo,
  ) {}

  /** Full expansion, as for a command's arguments: braces, variables, field splitting and globs. */
  async expandToFields(words: readonly Word[]): Promise<string[]> {
    const fields: string[][] = [];
    for (const word of words) {
      const braces = expandBraces(word);
      for (const each of braces.words)
        fields.push(this.#split(await this.#expandWord(each)).flatMap((it) => this.#glob(it)));
      if (braces.isTruncated) fields.push([UNKNOWN]);
    }
    const all = fields.flat();
    return all.length > MAX_FIELDS ? [...all.slice(0, MAX_FIELDS), UNKNOWN] : all;
  }

  /** Without field splitting or globs, as for the value of an assignment. */
  async expandToText(word: Word): Promise<string> {
    return joinPieces(await this.#expandWord(word));
  }

  /** A shell pattern, in which the wildcards that were quoted are escaped. */
  async expandToPattern(word: Word): Promise<string> {
    return (await this.#expandWord(word)).map(asPattern).join('');
  }

  async joinParts(parts: readonly WordPart[]): Promise<string> {
    return joinPieces(await this.#expandParts(parts, true));
  }

  /** The text of a here-document or a here-string. */
  async expandHereText(here: Exclude<Redirection, { type: 'Redirect' }>): Promise<string> {
    if (here.type !== 'HereDoc') return `${here.target ? await this.expandToText(here.target) : ''}\n`;
    const { body, delimiter, operator } = here;
    const plain = delimiter?.quoted ? body.text : body.text.replace(/\\([$`\\])|\\\n/g, '$1');
    const text = body.parts ? await this.joinParts(body.parts) : plain;
    return operator === '<<-' ? text.replace(/^\t+/gm, '') : text;
  }

  /** The output of `$(…)`, without its trailing newlines. */
  async substituteCommand(script: ParsedScript | undefined): Promise<string> {
    const text = (await this.#capture(script, this.io.stdin)) ?? UNKNOWN;
    let end = text.length;
    while (text[end - 1] === '\n') end--;
    return text.slice(0, end);
  }

  async #capture(script: ParsedScript | undefined, stdin: ShellIo['stdin']): Promise<string | undefined> {
    const { shell } = this;
    const stdout: LazyText[] = [];
    if (!script) return void shell.analysis.markOpaque();
    await shell.analysis.nested(() => shell.evaluate(shell.fork(), script, { stdin, stdout }));
    return concatLazyText(stdout)();
  }

  async #expandWord(word: Word): Promise<Piece[]> {
    const pieces = word.parts ? await this.#expandParts(word.parts, false) : [literal(word.value)];
    const tilde = /^~([\w+-]*)(?=\/|$)/.exec(word.text);
    if (!tilde || !pieces[0]) return pieces;
    return [literal(this.#expandTilde(tilde[1] ?? '') + pieces[0].text.slice(tilde[0].length)), ...pieces.slice(1)];
  }

  #expandTilde(user: string): string {
    const { shell } = this;
    if (user === '+' || user === '-') return shell.text(user === '+' ? 'PWD' : 'OLDPWD');
    if (user && user !== shell.text('USER')) return UNKNOWN;
    return shell.get('HOME')?.[0] ?? homeDir(shell.analysis.callEnvironment.env);
  }

  async #expandParts(parts: readonly WordPart[], quoted: boolean): Promise<Piece[]> {
    return (await mapInOrder(parts, (part) => this.#expandPart(part, quoted))).flat();
  }

  async #expandPart(part: WordPart, quoted: boolean): Promise<Piece[]> {
    const { shell } = this;
    const expanded = (items: readonly string[]): Piece[] => {
      const role = quoted ? 'literal' : 'split';
      const size = items.reduce((sum, text) => sum + text.length + 1, 0);
      if (!shell.analysis.spendTextBudget(size) || (!quoted && size > MAX_SPLIT)) return [{ text: UNKNOWN, role }];
      if (!part.text.includes('@')) return [{ text: items.join(' '), role }];
      return items.flatMap((text): Piece[] => [GAP, { text, role }]).slice(1);
    };
    switch (part.type) {
      case 'Literal':
      case 'SingleQuoted':
      case 'AnsiCQuoted':
        return [literal(part.value)];
      case 'DoubleQuoted':
      case 'LocaleString':
        return part.parts.length ? this.#expandParts(part.parts, true) : [literal('')];
      case 'Glob':
      case 'ExtendedGlob':
      case 'BraceExpansion':
        if (part.parts) await this.#expandParts(part.parts, true);
        return [{ text: part.text, role: 'pattern' }];
      case 'SimpleExpansion':
        return expanded(shell.get(part.text.slice(1)) ?? [UNKNOWN]);
      case 'ParameterExpansion':
        return expanded(await shell.analysis.nested(() => expandParameter(part, this)));
      case 'CommandExpansion':
        return expanded([await this.substituteCommand(part.script)]);
      case 'ArithmeticExpansion':
        return [literal(numberText(await evaluateArithmetic(part.expression, this)))];
      case 'ProcessSubstitution': {
        const text = await this.#capture(part.script, stdinOf());
        const path = `/dev/fd/${shell.analysis.effects.length + 63}`;
        shell.analysis.disk.put(shell.analysis.disk.realPathNoFollow(path), { type: 'file', text });
        return [literal(path)];
      }
    }
  }

  /** Splits on `IFS`. Each field is returned as a glob pattern. */
  #split(pieces: Piece[]): string[] {
    const separators = new Set(this.shell.get('IFS')?.[0]?.replaceAll(UNKNOWN, '') ?? ' \t\n');
    const fields: (string | undefined)[] = [undefined];
    const add = (text: string) => fields.push((fields.pop() ?? '') + text);
    for (const piece of pieces) {
      if (piece.role === 'gap') fields.push(undefined);
      else if (piece.role !== 'split') add(asPattern(piece));
      else
        for (const char of piece.text) separators.has(char) ? fields.push(undefined) : add(char.replace('\\', '\\\\'));
    }
    return fields.filter((field) => field !== undefined);
  }

  #glob(pattern: string): string[] {
    const { shell } = this;
    if (!hasWildcard(pattern)) return [unquotePattern(pattern)];
    const context = { disk: shell.analysis.disk, locate: (word: string) => shell.locate(word) };
    const found = glob(pattern, context, { dot: shell.options.has('dotglob') });
    return found.length || shell.options.has('nullglob') ? found : [unquotePattern(pattern)];
  }
}
