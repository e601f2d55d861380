import { type BibliographyItem, threadsNote } from './items.ts';

export function writeCslJson(items: BibliographyItem[]): string {
  const records = items.map((item) => ({
    id: item.key,
    type: 'webpage',
    title: item.title,
    'container-title': item.site,
    URL: item.url,
    issued: cslDate(item.date),
    accessed: cslDate(item.accessed),
    note: threadsNote(item),
  }));
  return `${JSON.stringify(records, null, 2)}\n`;
}

function cslDate(day: string | null) {
  return day ? { 'date-parts': [day.split('-').map(Number)] } : undefined;
}
