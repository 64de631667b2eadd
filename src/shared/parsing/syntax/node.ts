export interface Source {
  path: string;
  text: string;
}

/** A node of a syntax tree. `start` and `end` are offsets in the source's text, as JavaScript counts them. */
export class SyntaxNode {
  readonly children: SyntaxNode[] = [];
  private readonly index: number;

  constructor(
    readonly source: Source,
    readonly parent: SyntaxNode | undefined,
    readonly type: string,
    /** What this node is to its parent, such as `name` or `body`. */
    readonly field: string | undefined,
    /** False for keywords and punctuation. */
    readonly isNamed: boolean,
    readonly start: number,
    readonly end: number,
    readonly line: number,
  ) {
    this.index = parent ? parent.children.push(this) - 1 : 0;
  }

  get text(): string {
    return this.source.text.slice(this.start, this.end);
  }

  get isComment(): boolean {
    return this.type.endsWith('comment');
  }

  /** The children, without keywords, punctuation and comments. */
  get parts(): SyntaxNode[] {
    return this.children.filter((child) => child.isNamed && !child.isComment);
  }

  get previous(): SyntaxNode | undefined {
    return this.sibling(-1);
  }

  get next(): SyntaxNode | undefined {
    return this.sibling(1);
  }

  is(...types: string[]): boolean {
    return types.includes(this.type);
  }

  /** The first child in that field. */
  get(field: string): SyntaxNode | undefined {
    return this.children.find((child) => child.field === field);
  }

  /** The first child of one of these types. */
  child(...types: string[]): SyntaxNode | undefined {
    return this.children.find((child) => types.includes(child.type));
  }

  /** The nodes below this one that match. It does not look inside a match, or inside a node of the types in `except`. */
  find(matches: (node: SyntaxNode) => boolean | undefined, except: readonly string[] = []): SyntaxNode[] {
    return this.children.flatMap((child) => {
      if (matches(child)) return child;
      return except.includes(child.type) ? [] : child.find(matches, except);
    });
  }

  private sibling(step: number): SyntaxNode | undefined {
    const siblings = this.parent?.children ?? [];
    let at = this.index + step;
    while (siblings[at]?.isComment) at += step;
    return siblings[at];
  }
}
