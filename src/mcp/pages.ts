/** Cuts a long text into pages that fit a model's context. Together they are the text, exactly. */

/** In UTF-8, since bytes follow the number of tokens more closely than characters do. */
const PAGE_BYTES = 24_000;
/** Where a page should end, best first. */
const BREAKS = ['\n## Turn ', '\n\n', '\n', ' '];

export function paginate(text: string): string[] {
  const pages: string[] = [];
  const room = new Uint8Array(PAGE_BYTES);
  let rest = text;
  do {
    const fitting = rest.slice(0, new TextEncoder().encodeInto(rest, room).read);
    const page = fitting.length === rest.length ? fitting : upToLastBreak(fitting);
    pages.push(page);
    rest = rest.slice(page.length);
  } while (rest);
  return pages;
}

function upToLastBreak(text: string): string {
  const end = BREAKS.map((mark) => text.lastIndexOf(mark)).find((index) => index > text.length / 2);
  return end === undefined ? text : text.slice(0, end + 1);
}
