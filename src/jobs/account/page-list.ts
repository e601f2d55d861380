/** Notes the account's Pages in its library, from which they are fetched as threads are. */
import type { LibraryRow } from '../../archive/account/library.ts';
import { type ListedPage, listPages } from '../../perplexity/articles.ts';
import { updateListing } from '../sync/list.ts';
import type { PartReader } from './part-reader.ts';

export const readPageList: PartReader = async (job, _, { listing }) => {
  for await (const listed of listPages(job.session.service)) {
    await updateListing(job, listing, ({ threads, pages = [] }) => {
      const rows = new Map([...pages, ...listed.map(toRow)].map((row) => [row.entryUUID, row]));
      for (const { entryUUID } of threads) rows.delete(entryUUID);
      return { pages: rows.size > 0 ? [...rows.values()] : undefined };
    });
  }
};

function toRow({ uuid, title }: ListedPage): LibraryRow {
  return { title, entryUUID: uuid, mode: 'PAGE', lastUpdated: null, space: null };
}
