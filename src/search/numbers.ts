/** Numbers, which may be written with their thousands set apart or not. */

/** One dot, as in 3.141, is taken for a decimal point unless a decimal comma follows. */
const THOUSANDS = /(?:,\d{3}){1,6}|(?: \d{3}){1,6}|(?:['’]\d{3}){1,6}|(?:\.\d{3}){2,6}|\.\d{3}(?=,\d)/.source;
/** Takes only the first digit, so that one number cannot hide the start of the next. */
const GROUPED = new RegExp(`\\d(?<!\\d[.,]?\\d)(?=(\\d{0,2}(?:${THOUSANDS}))(?!\\d))`, 'g');
const NUMBER = new RegExp(`^\\D?(\\d{1,3}(?:${THOUSANDS})|\\d+)(?:[.,](\\d+))?\\D?$`);

/** The digits of each whole number whose thousands are set apart. */
export function groupedNumbersIn(text: string): string[] {
  return Array.from(text.matchAll(GROUPED), ([first, rest = '']) => first + digitsOf(rest));
}

/** The digits before the decimal point, and the words of the number in both ways of writing it. */
export function parseNumber(text: string): { whole: string; plain: string[]; grouped: string[] } | undefined {
  const [, before, fraction] = NUMBER.exec(text) ?? [];
  if (!before) return undefined;
  const whole = digitsOf(before);
  const rest = fraction ? [fraction] : [];
  return { whole, plain: [whole, ...rest], grouped: [...whole.split(/(?=(?:\d{3})+$)/), ...rest] };
}

export function digitsOf(text: string): string {
  return text.replace(/\D/g, '');
}
