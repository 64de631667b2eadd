/** Things of one kind that retention no longer keeps. Removing them is safe to stop at any point, and to repeat. */
export interface ExpiredItems {
  what: string;
  count: number;
  /** Unknown for rows of the database. */
  bytes?: number;
  remove(): unknown;
}
