import type { ParsedScript, Redirection, Word, WordPart } from 'unbash';
import { homeDir } from '../../shared/caller.ts';
import { mapInOrder } from '../collections.ts';
import { routeOutput } from '../data-flow.ts';
import { glob } from '../glob.ts';
import { concatLazyText, MAX_TEXT_LENGTH, type ShellIo, stdinOf } from '../lazy-text.ts';
import { type LazyText, UNKNOWN } from '../program-call.ts';
import { hasWildcard, quotePattern, unquotePattern } from '../shell-pattern.ts';
import { evaluateArithmetic, numberText } from './arithmetic.ts';
import { expandBraces } from './braces.ts';
import { outputTemplate } from './empty-variables.ts';
import { outOfOrder } from './exactness.ts';
import { type Origin, sourcesOf } from './origins.ts';
import { expandParameter, parameterOrigin, variableOrigin } from './parameter-expansion.ts';
import type { Shell } from './shell.ts';

/** Part of a word. `split` comes from an unquoted expansion and is split on `IFS`; `gap` separates an array's items. */
interface Piece {
  text: string;
  role: 'literal' | 'pattern' | 'split' | 'gap';
  origin?: Origin;
}

const MAX_FIELDS = 50_000;
const MAX_SPLIT = 1 << 18;
/** Commands whose simulated output is certain to be the real one. */
const EXACT_OUTPUT = /^(?:pwd|dirname [^-].*|git rev-parse --show-toplevel)$/;
const GAP: Piece = { text: ' ', role: 'gap' };

const literal = (text: string): Piece => ({ text, role: 'literal' });

const joinPieces = (pieces: Piece[]) =>
  pieces.reduce((size, { text }) => size + text.length, 0) > MAX_TEXT_LENGTH
    ? UNKNOWN
    : pieces.map(({ text }) => text).join('');

const asPattern = ({ text, role }: Piece) => (role === 'literal' ? quotePattern(text) : text.replaceAll('\\', '\\\\'));

/** Expands words as bash does, running the substitutions in them. */
export class WordExpander {
  /** One for each word expanded so far. A word comes after those nested in it. */
  readonly origins: Origin[] = [];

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
    return joinPieces(this.#noteOrigin(await this.#expandParts(parts, true)));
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
    return (await this.#substitute(script)).text;
  }

  async #substitute(script: ParsedScript | undefined): Promise<{ text: string; origin: Origin }> {
    const { text: output = UNKNOWN, runs } = await this.#capture(script, this.io.stdin);
    let end = output.length;
    while (output[end - 1] === '\n') end--;
    const text = output.slice(0, end);
    const isCertain = runs.length === 1 && runs.every(({ argv }) => EXACT_OUTPUT.test(argv.join(' ')));
    if (text !== UNKNOWN && !isCertain) this.shell.line.isExact = false;
    return { text, origin: { template: text === UNKNOWN ? outputTemplate(runs) : text, sources: runs } };
  }

  #noteOrigin(pieces: Piece[]): Piece[] {
    const template = joinPieces(pieces.map((piece) => literal(piece.origin?.template ?? piece.text)));
    const sources = sourcesOf(pieces.flatMap(({ origin }) => origin ?? []));
    this.origins.push({ template, sources, mayVanish: pieces.length === 1 && pieces[0]?.role === 'split' });
    return pieces;
  }

  async #capture(script: ParsedScript | undefined, stdin: ShellIo['stdin']) {
    const { shell } = this;
    const stdout: LazyText[] = [];
    const start = shell.analysis.effects.length;
    if (script) await shell.analysis.nested(() => shell.evaluate(shell.fork(), script, { stdin, stdout }));
    else shell.analysis.markOpaque();
    const runs = routeOutput(shell.analysis.effects.slice(start), []);
    return { text: script && (await concatLazyText(stdout)()), runs };
  }

  async #expandWord(word: Word): Promise<Piece[]> {
    const pieces = word.parts ? await this.#expandParts(word.parts, false) : [literal(word.value)];
    const tilde = /^~([\w+-]*)(?=\/|$)/.exec(word.text);
    if (!tilde || !pieces[0]) return this.#noteOrigin(pieces);
    const first = literal(this.#expandTilde(tilde[1] ?? '') + pieces[0].text.slice(tilde[0].length));
    return this.#noteOrigin([first, ...pieces.slice(1)]);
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
    const expanded = (items: readonly string[], origin?: Origin): Piece[] => {
      const role = quoted ? 'literal' : 'split';
      const size = items.reduce((sum, text) => sum + text.length + 1, 0);
      if (!shell.analysis.spendTextBudget(size) || (!quoted && size > MAX_SPLIT)) return [{ text: UNKNOWN, role }];
      if (!part.text.includes('@')) return [{ text: items.join(' '), role, origin }];
      return items
        .flatMap((text): Piece[] => [GAP, { text, role, origin: items.length > 1 ? undefined : origin }])
        .slice(1);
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
        return expanded(shell.get(part.text.slice(1)) ?? [UNKNOWN], variableOrigin(shell, part.text.slice(1)));
      case 'ParameterExpansion': {
        const items = await shell.analysis.nested(() => expandParameter(part, this));
        return expanded(items, parameterOrigin(part, shell, items.join(' ')));
      }
      case 'CommandExpansion': {
        const { text, origin } = await this.#substitute(part.script);
        return expanded([text], origin);
      }
      case 'ArithmeticExpansion':
        return [literal(numberText(await evaluateArithmetic(part.expression, this)))];
      case 'ProcessSubstitution': {
        const { text, runs } = await outOfOrder(shell, () => this.#capture(part.script, stdinOf()));
        const path = `/dev/fd/${shell.analysis.effects.length + 63}`;
        shell.analysis.disk.put(shell.analysis.disk.realPathNoFollow(path), { type: 'file', text });
        return [{ ...literal(path), origin: { template: path, sources: runs } }];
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
