/** The expired items of one kind. `remove` can safely be interrupted at any point, and run again. */
export interface ExpiredItems {
  what: string;
  count: number;
  /** Unknown for rows of the database. */
  bytes?: number;
  remove(): unknown;
}
