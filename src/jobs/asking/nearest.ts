/** The candidate that takes the fewest changes of a letter to reach, whatever the case and punctuation. */
export function nearest(word: string, candidates: string[]): string | undefined {
  const letters = (text: string) => [...text.toLowerCase().replace(/[\s_.-]/g, '')];
  const distances = candidates.map((candidate) => editDistance(letters(word), letters(candidate)));
  return candidates[distances.indexOf(Math.min(...distances))];
}

function editDistance(from: string[], to: string[]): number {
  let above = Array.from({ length: to.length + 1 }, (_, column) => column);
  for (const [line, letter] of from.entries()) {
    const row = [line + 1];
    for (const [column, other] of to.entries()) {
      const replaced = (above[column] ?? 0) + Number(letter !== other);
      row.push(Math.min(replaced, (above[column + 1] ?? 0) + 1, (row[column] ?? 0) + 1));
    }
    above = row;
  }
  return above[to.length] ?? 0;
}
