import { BadReplyError } from '../net/errors.ts';

const OVERLAP = 5;
const MAX_FRUITLESS_PAGES = 3;

type FetchPage<Row> = (offset: number) => Promise<Row[]>;

/** The service answers a dead login with `[]`, so an empty page in the middle of a list is not its end. */
export class EmptyPageError extends BadReplyError {
  constructor() {
    super('the list came back empty');
  }
}

/**
 * Yields the pages of a list, each without the rows seen before, until its end. An empty first page ends it too.
 *
 * The list's own `total_threads` and `has_next_page` lie, and a page can be shorter than was asked for. So
 * pages overlap, and the end is a short page of known rows. The overlap also shows when deletions have
 * moved rows up past our offset.
 */
export async function* pagesOf<Row extends { uuid: string }>(
  fetchPage: FetchPage<Row>,
): AsyncGenerator<Row[]> {
  const seen = new Set<string>();
  let offset = 0;
  let longest = 0;
  for (let fruitless = 0; fruitless < MAX_FRUITLESS_PAGES; ) {
    const page = await fetchPage(offset);
    if (page.length === 0) {
      if (seen.size === 0) return;
      throw new EmptyPageError();
    }
    const fresh = page.filter(({ uuid }) => !seen.has(uuid));
    longest = Math.max(longest, page.length);
    if (offset > 0 && fresh.length === page.length) {
      offset = Math.max(0, offset - longest + 1);
      fruitless++;
      continue;
    }
    if (fresh.length === 0 && (page.length < longest || page.length <= OVERLAP)) return;

    fruitless = fresh.length === 0 ? fruitless + 1 : 0;
    for (const { uuid } of fresh) seen.add(uuid);
    if (fresh.length > 0) yield fresh;
    offset += page.length > OVERLAP ? page.length - OVERLAP : Math.min(1, page.length - 1);
  }
  throw new BadReplyError('the list does not advance from one page to the next');
}

export async function allRowsOf<Row extends { uuid: string }>(fetchPage: FetchPage<Row>): Promise<Row[]> {
  const rows: Row[] = [];
  for await (const page of pagesOf(fetchPage)) rows.push(...page);
  return rows;
}
