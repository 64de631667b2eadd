function editDistance(a: string, b: string): number {
  let above = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let row = 0; row < a.length; row++) {
    let [diagonal, left] = [row, row + 1];
    above = above.map((up, column) => {
      if (column > 0) left = Math.min(up + 1, left + 1, diagonal + (a[row] === b[column - 1] ? 0 : 1));
      diagonal = up;
      return left;
    });
  }
  return above[b.length] ?? 0;
}

const lettersOf = (word: string): string => word.toLowerCase().replace(/[\s_-]/g, '');

/** " Did you mean `x`?", or nothing where no choice is close. */
export function didYouMean(typed: string, choices: readonly string[]): string {
  const letters = lettersOf(typed).slice(0, 100);
  const [closest] = choices
    .map((choice) => ({ choice, distance: editDistance(letters, lettersOf(choice)) }))
    .filter(({ distance }) => distance < letters.length && distance <= Math.max(2, letters.length / 4))
    .sort((a, b) => a.distance - b.distance);
  return closest ? ` Did you mean \`${closest.choice}\`?` : '';
}
