/** In cents. */
export function total(items) {
  return items.reduce((sum, { cents, count }) => sum + cents * count, 0);
}
