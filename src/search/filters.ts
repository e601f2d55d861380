/** Filters as SQL on the table of threads. */
import type { SqlValue } from '../base/sqlite.ts';
import type { Filters } from './model.ts';
import { nameList } from './store.ts';

export type Condition = [sql: string, value: SqlValue];

/** The one account that a question may see, whatever its filters say. Undefined for all. */
export interface Scope {
  confinedTo: string | undefined;
}

export type ScopedFilters = Filters & Scope;

export function conditionsOf({ mode, space, account, since, until, confinedTo }: ScopedFilters): Condition[] {
  const conditions: Condition[] = [];
  if (confinedTo !== undefined) conditions.push(['instr(account_names, ?)', nameList(confinedTo)]);
  if (mode) conditions.push(['mode = ?', mode]);
  if (space) conditions.push(['instr(space_names, ?)', nameList(space)]);
  if (account) conditions.push(['instr(account_names, ?)', nameList(account)]);
  if (since !== undefined) conditions.push(['updated >= ?', since]);
  if (until !== undefined) conditions.push(['updated <= ?', until]);
  return conditions;
}

export function where(conditions: Condition[]): string {
  return conditions.length > 0 ? `WHERE ${conditions.map(([sql]) => sql).join(' AND ')}` : '';
}

export function valuesOf(conditions: Condition[]): SqlValue[] {
  return conditions.map(([, value]) => value);
}

/** The threads that match an expression of FTS5. */
export function matching(expression: string): Condition {
  return ['id IN (SELECT rowid FROM words WHERE words MATCH ?)', expression];
}

/** For a search of the words. The plus keeps SQLite from running it once for each thread that passes. */
export function andPassing(conditions: Condition[]): string {
  return conditions.length > 0 ? `AND +rowid IN (SELECT id FROM threads ${where(conditions)})` : '';
}
