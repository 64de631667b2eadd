import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { BadInput } from '../errors.ts';
import { splitLines } from '../text.ts';

export type JsonPath = readonly (string | number)[];

/**
 * A JSON file's text, edited by splicing: `remove` undoes `add` byte for byte.
 * jsonc-parser's own `modify` reformats the neighbouring lines, and so cannot be undone.
 */
export class JsonText {
  readonly #root: Node;

  constructor(
    readonly file: string,
    readonly text: string,
  ) {
    const errors: ParseError[] = [];
    // Replacing the byte-order mark with a space keeps the offsets right.
    this.#root = parseTree(text.replace(/^\uFEFF/, ' '), errors, { disallowComments: true }) as Node;
    const [first] = errors;
    if (!first) return;
    const lead = text.slice(0, first.offset).trimEnd();
    if (lead.endsWith(',') && /[\]}]/.test(text.charAt(first.offset))) {
      throw this.#errorAt(lead.length - 1, 'not valid JSON (trailing comma)');
    }
    const cause = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
    throw this.#errorAt(first.offset, `not valid JSON (${cause.toLowerCase()})`);
  }

  valueAt(path: JsonPath): unknown {
    const node = this.#find(path);
    return node && getNodeValue(node);
  }

  /** The text of an object or array that holds nothing. */
  emptyContainerText(path: JsonPath): string | undefined {
    const node = this.#find(path);
    return node?.children?.length === 0 ? this.text.slice(node.offset, endOf(node)) : undefined;
  }

  assertType(path: JsonPath, type: 'object' | 'array'): void {
    const node = this.#find(path);
    if (node && node.type !== type)
      throw this.#errorAt(node.offset, `${path.join('.') || 'the top level'} must be an ${type}`);
  }

  /** Appends to an array or, given a key, to an object, in the file's own indentation and line ending. */
  add(path: JsonPath, value: unknown, key?: string): JsonText {
    const container = this.#get(path);
    const eol = /\r\n?|\n/.exec(this.text)?.[0] ?? '\n';
    const unit = /^[ \t]+(?=")/m.exec(this.text)?.[0] ?? '  ';
    const member = (key === undefined ? '' : `${JSON.stringify(key)}: `) + JSON.stringify(value, null, unit);
    const lines = `\n${member}`.replaceAll('\n', eol + unit.repeat(path.length + 1));
    const last = container.children?.at(-1);
    if (last) return this.#splice(endOf(last), endOf(last), `,${lines}`);
    return this.#splice(container.offset + 1, endOf(container) - 1, lines + eol + unit.repeat(path.length));
  }

  remove(path: JsonPath): JsonText {
    const container = this.#get(path.slice(0, -1));
    const value = this.#get(path);
    const member = value.parent?.type === 'property' ? value.parent : value;
    const siblings = container.children ?? [];
    const index = siblings.indexOf(member);
    const [before, after] = [siblings[index - 1], siblings[index + 1]];
    if (before) return this.#splice(endOf(before), endOf(member), '');
    if (after) return this.#splice(member.offset, after.offset, '');
    return this.#splice(container.offset + 1, endOf(container) - 1, '');
  }

  replace(path: JsonPath, text: string): JsonText {
    const node = this.#get(path);
    return this.#splice(node.offset, endOf(node), text);
  }

  /** If a key is repeated, the last one wins, as in `JSON.parse`. */
  #find(path: JsonPath): Node | undefined {
    return path.reduce<Node | undefined>(
      (node, step) =>
        typeof step === 'number'
          ? node?.children?.[step]
          : node?.children?.findLast(({ children }) => children?.[0]?.value === step)?.children?.[1],
      this.#root,
    );
  }

  #get(path: JsonPath): Node {
    const node = this.#find(path);
    if (!node) throw new Error(`${this.file} has no ${path.join('.')}`);
    return node;
  }

  #splice(from: number, to: number, text: string): JsonText {
    return new JsonText(this.file, this.text.slice(0, from) + text + this.text.slice(to));
  }

  #errorAt(offset: number, cause: string): BadInput {
    const lines = splitLines(`${this.text.slice(0, offset)}^`);
    return new BadInput(
      `${this.file}:${lines.length}:${lines.at(-1)?.length}: ${cause}. Nothing was changed. Next: fix line ${lines.length}, then run this command again`,
    );
  }
}

const endOf = (node: Node): number => node.offset + node.length;
