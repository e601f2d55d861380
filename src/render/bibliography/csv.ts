import type { BibliographyItem } from './items.ts';

/** Without this mark, Excel reads the file in the machine's own code page. */
const UTF8_MARK = '\ufeff';
const COLUMNS = ['key', 'title', 'url', 'site', 'date', 'accessed', 'cited', 'threads', 'thread_ids'];
/** What a spreadsheet would run as a formula, or turn into a number or a date. */
const NOT_TEXT = /^[=+\-@＝＋－＠]|^[$€£(.]?\d[\d\s.,:/%$€£)eE+-]*$/;

export function writeCsv(items: BibliographyItem[]): string {
  const rows = items.map(({ key, title, url, site, date, accessed, cited, threads }) => [
    ...[key, asText(title), url, asText(site), date ?? '', accessed ?? '', cited ? 'yes' : 'no'],
    asText(threads.map((thread) => thread.title).join('; ')),
    threads.map(({ uuid }) => uuid).join(' '),
  ]);
  return UTF8_MARK + [COLUMNS, ...rows].map((cells) => `${cells.map(quoted).join(',')}\n`).join('');
}

function asText(text: string): string {
  return NOT_TEXT.test(text) ? `'${text}` : text;
}

/** In many countries a spreadsheet also cuts at a semicolon. */
function quoted(cell: string): string {
  return /[",;]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}
