/** Pages of spaces and accounts from before pages named their inputs. */

/** Headings, remarks, and lines that lead somewhere or count something. */
const OWN_LINE = /^(?:#|_.*_$|<!--|This thread is not in the archive|(?!>).*(?:\]\(| · ))/;

/** Whether the new pages have all of the old one's content. */
export function isAllShown(old: string, pages: Iterable<string>): boolean {
  const shown = new Set([...pages].flatMap((page) => page.split('\n')));
  return old.split('\n').every((line) => !line.trim() || OWN_LINE.test(line) || shown.has(line));
}
