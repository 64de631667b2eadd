const PERCENT_OFF = { SAVE10: 10, HALF: 50 };

/** In cents. */
export function total(items, code) {
  const percent = code === undefined ? 0 : PERCENT_OFF[code];
  if (percent === undefined) throw new RangeError('There is no such coupon.');
  const full = items.reduce((sum, { cents, count }) => sum + cents * count, 0);
  return Math.floor((full * (100 - percent)) / 100);
}
