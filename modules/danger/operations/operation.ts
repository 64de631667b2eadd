export type Language = 'sql' | 'mongo' | 'cypher' | 'orm' | 'manifest';

/** One operation that cannot be undone. command-pattern.ts describes the patterns. */
export interface Operation {
  /** Its name in the option `allow`. */
  id: string;
  /** Follows "This". */
  harm: string;
  /** What the agent can do without the person. */
  saferWay: string;
  /** Patterns of the commands that do it, one on each line. */
  commands?: string;
  /** The statements that do it, as statements.ts leaves them. */
  statements?: Partial<Record<Language, RegExp>>;
}
