import type { JsonObject } from '../base/json.ts';
import { asObject, asString } from '../base/json.ts';
import { withoutSignatures } from '../base/signatures.ts';
import { oneLine } from '../base/text.ts';
import type { ChallengeError, RequestError } from '../net/errors.ts';
import { BadReplyError, isFailedRequest } from '../net/errors.ts';
import { checkAllReadable } from './part-paging.ts';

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

/** A row that we cannot read. It keeps its place, since offsets count it. */
export class OddRow {
  readonly uuid: string;
  readonly title: string;

  constructor(row: unknown) {
    this.uuid = withoutSignatures(JSON.stringify(row));
    this.title = oneLine(withoutSignatures(asString(asObject(row).title))) || 'Untitled';
  }
}

/** One page of a list. Only a page with no readable row at all is something else than was asked for. */
export function readPage<Row>(json: unknown, noun: string, read: (row: JsonObject) => Row): (Row | OddRow)[] {
  const isRow = (row: unknown) => asString(asObject(row).uuid) !== '';
  if (!Array.isArray(json) || (json.length > 0 && !json.some(isRow)))
    throw new BadReplyError(`the reply is not a list of ${noun}`);
  return json.map((row) => (isRow(row) ? read(row) : new OddRow(row)));
}

/** As much of a list as could be had (G1). */
export interface List<Row> {
  rows: Row[];
  /** The titles of the rows that could not be read. */
  oddRows: string[];
  /** Why it broke off. */
  error?: RequestError | ChallengeError | undefined;
}

/** `isEnough` sees the rows so far after each page, and can end the list early. */
export async function collect<Row extends { uuid: string }>(
  pages: AsyncIterable<(Row | OddRow)[]> | Promise<(Row | OddRow)[]>[],
  isEnough?: (rows: Row[]) => boolean,
): Promise<List<Row>> {
  const list: List<Row> = { rows: [], oddRows: [] };
  try {
    for await (const page of pages) {
      for (const row of page) {
        if (row instanceof OddRow) list.oddRows.push(row.title);
        else list.rows.push(row);
      }
      if (isEnough?.(list.rows)) break;
    }
  } catch (error) {
    if (!isFailedRequest(error)) throw error;
    list.error = error;
  }
  return list;
}

/** For a caller that has no use for a list that broke off. */
export function unbroken<Row>({ rows, error }: List<Row>): Row[] {
  if (error) throw error;
  return rows;
}

/** For a caller that has used the rows, and must now say what the list lacks. */
export function checkWhole({ oddRows, error }: List<unknown>): void {
  if (error) throw error;
  checkAllReadable(oddRows.length);
}
