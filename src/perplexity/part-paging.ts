/** Paging through the lists of an account's other parts. A list that falls short throws after its last page. */
import { asNumber, asObject, isObject, type JsonObject } from '../base/json.ts';
import { withoutSignatures } from '../base/signatures.ts';
import { count, formatAmount } from '../base/text.ts';
import { BadReplyError } from '../net/errors.ts';

/** A reply, and the rows in it. */
export interface ListPage {
  reply: JsonObject;
  rows: JsonObject[];
  /** How many of those are in a shape that we do not know. */
  unreadable?: number;
}

/** `isRow` tells a row that we can read. One that we cannot would otherwise go missing without a word. */
export function readListPage(json: unknown, key: string, isRow: (row: JsonObject) => unknown): ListPage {
  const reply = asObject(json);
  const rows = reply[key];
  if (Array.isArray(rows) && rows.every(isObject)) {
    const unreadable = rows.filter((row) => !isRow(row)).length;
    if (unreadable === 0 || unreadable < rows.length) return { reply, rows, unreadable };
  }
  throw new BadReplyError(`the reply is not a list of ${key}`);
}

/** For the end of a list, so that one odd row does not cost the others. */
export function checkAllReadable(unreadable: number): void {
  if (unreadable > 0) throw new BadReplyError(`${count(unreadable, 'row')} came in an unknown shape`);
}

/** The list's own total is confirmed only when that many rows have come, the last on a page that was not full. */
export async function* byOffset(
  fetchPage: (offset: number) => Promise<ListPage>,
  { limit, totalKey }: { limit: number; totalKey: string },
): AsyncGenerator<JsonObject> {
  const seen = new SeenRows();
  for (let offset = 0; ; ) {
    const page = await fetchPage(offset);
    const { reply, rows } = page;
    const total = asNumber(reply[totalKey]);
    const advances = seen.add(page);
    if (advances || offset === 0) yield reply;
    offset += rows.length;
    const isFull = rows.length >= limit;
    if (seen.size === total && !isFull) break;
    if (advances) continue;
    if (seen.size < (total ?? 0))
      throw new BadReplyError(`only ${formatAmount(seen.size)} of ${formatAmount(total ?? 0)} came`);
    if (isFull && seen.size !== total) throw stuckError();
    break;
  }
  checkAllReadable(seen.unreadable);
}

export async function* byCursor(
  fetchPage: (cursor: string | undefined) => Promise<ListPage>,
  nextCursor: (reply: JsonObject) => string | undefined,
): AsyncGenerator<JsonObject> {
  const seen = new SeenRows();
  for (let cursor: string | undefined; ; ) {
    const page = await fetchPage(cursor);
    yield page.reply;
    const advances = seen.add(page);
    cursor = nextCursor(page.reply);
    if (cursor === undefined) break;
    if (!advances) throw stuckError();
  }
  checkAllReadable(seen.unreadable);
}

function stuckError(): BadReplyError {
  return new BadReplyError('the list does not advance from one page to the next');
}

class SeenRows {
  readonly #rows = new Set<string>();
  unreadable = 0;

  get size(): number {
    return this.#rows.size;
  }

  /** Returns whether any was new. */
  add({ rows, unreadable = 0 }: ListPage): boolean {
    const before = this.size;
    for (const row of rows) this.#rows.add(withoutSignatures(JSON.stringify(row)));
    if (this.size > before) this.unreadable += unreadable;
    return this.size > before;
  }
}
