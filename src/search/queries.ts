/** Questions to the index. */
import type { SqlValue } from '../base/sqlite.ts';
import type { Facets, Filters, Hit, ThreadSummary } from './model.ts';
import { parseQuery, type Query, toExpression } from './query.ts';
import { bestMatch, patternOf } from './snippet.ts';
import { nameList, type Store } from './store.ts';

/**
 * How much a match counts in the title, the questions, the answers and the sources. The weights are
 * steep because BM25 holds a thread's length against it, even when its title is what was asked for.
 */
const RANK = 'bm25(words, 400, 60, 1, 0.3)';
const NO_LIMIT = -1;

type Condition = [sql: string, value: SqlValue];

/** The one account that a question may see, whatever its filters say. Undefined for all. */
export interface Scope {
  confinedTo: string | undefined;
}

type ScopedFilters = Filters & Scope;

export function searchThreads(store: Store, text: string, filters: ScopedFilters): Hit[] {
  const query = parseQuery(text);
  const patterns = query.wanted.map(patternOf);
  const sql = 'SELECT summary, passages FROM texts WHERE id = ?';
  return matchingIds(store, query, filters).flatMap((id) =>
    store.all<{ summary: string; passages: string }>(sql, id).map(({ summary, passages }) => ({
      ...JSON.parse(summary),
      ...bestMatch(JSON.parse(passages), patterns),
    })),
  );
}

export function listThreads(store: Store, filters: ScopedFilters): ThreadSummary[] {
  return summaries(store, newestIds(store, conditionsOf(filters), filters));
}

export function countThreads(store: Store, filters: ScopedFilters): number {
  const conditions = conditionsOf(filters);
  const sql = `SELECT count(*) FROM threads ${where(conditions)}`;
  return store.column<number>(sql, ...valuesOf(conditions))[0] ?? 0;
}

export function threadsStartingWith(
  store: Store,
  start: string,
  limit: number,
  scope: Scope,
): ThreadSummary[] {
  const conditions: Condition[] = [
    ['uuid >= ?', start],
    ['uuid < ?', `${start}\u{10ffff}`],
    ...conditionsOf(scope),
  ];
  const sql = `SELECT id FROM threads ${where(conditions)} ORDER BY uuid LIMIT ?`;
  return summaries(store, store.column(sql, ...valuesOf(conditions), limit));
}

export function countFacets(store: Store, scope: Scope): Facets {
  const conditions = conditionsOf(scope);
  const tally = <Name extends string>(column: string, group = column) =>
    store.all<{ name: Name; count: number }>(
      `SELECT ${column} AS name, count(*) AS count, max(updated) FROM (SELECT * FROM threads ${where(conditions)})
       WHERE ${column} IS NOT NULL GROUP BY ${group} ORDER BY count DESC, name`,
      ...valuesOf(conditions),
    );
  // A space that was renamed goes by the name in its newest thread.
  const spaces = tally('space', "coalesce(nullif(space ->> 'uuid', ''), space)");
  return {
    spaces: spaces.map(({ name, count }) => ({ ...JSON.parse(name), count })),
    modes: tally<ThreadSummary['mode']>('mode').map(({ name, count }) => ({ mode: name, count })),
    accounts: tally('account').map(({ name, count }) => ({ account: name, count })),
  };
}

export function damagedFolders(store: Store, { confinedTo }: Scope): { path: string; damage: string }[] {
  const damaged = 'SELECT path, damage FROM folders WHERE watched AND damage IS NOT NULL';
  if (confinedTo === undefined) return store.all(damaged);
  // A folder too damaged to say whose it is goes by the folder above it, or by the UUID that ends its name.
  const sql = `WITH own AS (SELECT uuid FROM threads WHERE instr(account_names, ?))
    ${damaged} AND CASE WHEN uuid IS NOT NULL THEN uuid IN own
      ELSE instr(lower(path), lower(?)) = 1 OR substr(path, -8) IN (SELECT substr(uuid, 1, 8) FROM own) END`;
  return store.all(sql, nameList(confinedTo), `${confinedTo}/`);
}

function matchingIds(store: Store, { wanted, excluded }: Query, filters: ScopedFilters): number[] {
  const conditions = conditionsOf(filters);
  const unwanted = excluded.length > 0 && toExpression(excluded, 'OR');
  if (wanted.length === 0) {
    if (!unwanted) return [];
    conditions.push(['id NOT IN (SELECT rowid FROM words WHERE words MATCH ?)', unwanted]);
    return newestIds(store, conditions, filters);
  }
  // The plus keeps SQLite from running the search once for each thread that passes the filters.
  const filter = conditions.length > 0 ? `AND +rowid IN (SELECT id FROM threads ${where(conditions)})` : '';
  const sql = `SELECT rowid AS id FROM words WHERE words MATCH ? ${filter} ORDER BY ${RANK}, rowid LIMIT ? OFFSET ?`;
  const { limit, offset = 0 } = filters;
  const end = limit ? offset + limit : undefined;
  const best = (match: string) => pageOfIds(store, sql, [match, ...valuesOf(conditions)], { limit: end });
  const expressionIn = (columns: string) =>
    `${columns}${toExpression(wanted, 'AND')}${unwanted ? ` NOT ${unwanted}` : ''}`;
  // Threads that ask about all the words come first. If they fill the page, the slow ranking of answers is spared.
  const asking = best(expressionIn('{title questions}: '));
  const others = asking.length === end ? [] : best(expressionIn(''));
  return [...new Set([...asking, ...others])].slice(offset, end);
}

function newestIds(store: Store, conditions: Condition[], filters: Filters): number[] {
  const sql = `SELECT id FROM threads ${where(conditions)} ORDER BY updated DESC, uuid LIMIT ? OFFSET ?`;
  return pageOfIds(store, sql, valuesOf(conditions), filters);
}

function pageOfIds(store: Store, sql: string, values: SqlValue[], { limit, offset = 0 }: Filters): number[] {
  const page = [limit || NO_LIMIT, offset].map((number) => Math.min(number, Number.MAX_SAFE_INTEGER));
  return store.all<{ id: number }>(sql, ...values, ...page).map(({ id }) => id);
}

function summaries(store: Store, ids: number[]): ThreadSummary[] {
  const sql = 'SELECT summary FROM json_each(?) AS ids JOIN texts ON texts.id = ids.value ORDER BY ids.key';
  return store.all<{ summary: string }>(sql, JSON.stringify(ids)).map(({ summary }) => JSON.parse(summary));
}

function conditionsOf({ mode, space, account, since, until, confinedTo }: ScopedFilters): Condition[] {
  const conditions: Condition[] = [];
  if (confinedTo !== undefined) conditions.push(['instr(account_names, ?)', nameList(confinedTo)]);
  if (mode) conditions.push(['mode = ?', mode]);
  if (space) conditions.push(['instr(space_names, ?)', nameList(space)]);
  if (account) conditions.push(['instr(account_names, ?)', nameList(account)]);
  if (since !== undefined) conditions.push(['updated >= ?', since]);
  if (until !== undefined) conditions.push(['updated <= ?', until]);
  return conditions;
}

function where(conditions: Condition[]): string {
  return conditions.length > 0 ? `WHERE ${conditions.map(([sql]) => sql).join(' AND ')}` : '';
}

function valuesOf(conditions: Condition[]): SqlValue[] {
  return conditions.map(([, value]) => value);
}
