/** Bounds that keep one enormous text from stalling the Markdown, the index or the reader. */

/** In characters, for one answer, report or other text. A longer one is kept whole, as plain text. */
const LONGEST_TYPESET = 250_000;

export function isTooLongToTypeset(text: string): boolean {
  return text.length > LONGEST_TYPESET;
}

/** How many characters of links a text's citations may become. Marks beyond that stay `[n]`. */
export function citationAllowance(textLength: number): number {
  return 20_000 + 16 * textLength;
}
