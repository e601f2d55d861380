import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Archive } from '../archive/archive.ts';
import { PplxError, UsageError } from '../base/errors.ts';
import type { Watcher } from '../base/events.ts';
import { warn } from '../base/events.ts';
import { ifPresent } from '../base/files.ts';
import { isCurrent } from './changes.ts';
import type { Scope } from './filters.ts';
import { hasMoreHitsThan, marksIn, relatedThreads, searchThreads } from './matching.ts';
import type { Facets, Filters, GoneThreads, Hit, IndexJob, SearchOptions, ThreadSummary } from './model.ts';
import type { Phrase } from './phrase.ts';
import {
  countFacets,
  countThreads,
  damagedFolders,
  idsStartingWith,
  listThreads,
  summaries,
} from './queries.ts';
import { isDamage, Store } from './store.ts';

const DAMAGED_THREADS_NAMED = 5;

/**
 * A full-text index of an archive. It lives in the user's cache folder, never writes to the archive, and
 * follows it by itself. The code that reads threads loads only when there is something to index.
 */
export class SearchIndex {
  readonly #path: string;
  readonly #scope: Scope;
  readonly #warnings = new Set<string>();
  #store: Store | undefined;
  #isDamaged = false;

  /** Touches nothing until the first `read`. With an `account`, nothing of any other is found, counted or warned of. */
  constructor(
    private readonly archive: Archive,
    cacheFolder: string,
    account?: string,
  ) {
    if (account === '') throw new UsageError('--account needs the name of an account.');
    this.#scope = { confinedTo: account };
    this.#path = join(cacheFolder, archive.id, 'search.sqlite');
  }

  get account(): string | undefined {
    return this.#scope.confinedTo;
  }

  /** Takes in what has changed, and then runs `queries`. If the index proves damaged, rebuilds it and runs them again. */
  async read<T>(watcher: Watcher, queries: () => T): Promise<T> {
    const job = { ...watcher, archive: this.archive, account: this.#scope.confinedTo };
    try {
      await this.#catchUp(job);
      return queries();
    } catch (error) {
      if (!this.#isDamaged) throw error;
      await this.#catchUp(job);
      return queries();
    }
  }

  /** Best first, one hit a thread. */
  search(query: string, options: SearchOptions = {}): Hit[] {
    return this.#threads((store) => searchThreads(store, query, { ...options, ...this.#scope }));
  }

  /** Near matches do not count. */
  hasMoreHitsThan(amount: number, query: string, options: SearchOptions = {}): boolean {
    return this.#use((store) => hasMoreHitsThan(store, amount, query, { ...options, ...this.#scope }));
  }

  /** For each thing that a query looks for, the phrases by which it is found in a thread. */
  marks(uuid: string, query: string, options: SearchOptions = {}): Phrase[][] {
    return this.#use((store) => marksIn(store, uuid, query, { ...options, ...this.#scope }));
  }

  /** The threads that are most like this one, best first. */
  related(uuid: string, limit: number): ThreadSummary[] {
    return this.#threads((store) => relatedThreads(store, uuid, limit, this.#scope));
  }

  /** Newest first. */
  list(filters: Filters = {}): ThreadSummary[] {
    return this.#threads((store) => listThreads(store, { ...filters, ...this.#scope }));
  }

  count(filters: Filters = {}): number {
    return this.#use((store) => countThreads(store, { ...filters, ...this.#scope }));
  }

  find(uuid: string): ThreadSummary | undefined {
    return this.startingWith(uuid, 1).find((thread) => thread.uuid === uuid);
  }

  /** The first threads whose UUIDs start so. */
  startingWith(start: string, limit: number): ThreadSummary[] {
    return this.#threads((store) => summaries(store, idsStartingWith(store, start, limit, this.#scope)));
  }

  /** The values that filters can take, the most frequent first. */
  facets(): Facets {
    return this.#use((store) => countFacets(store, this.#scope));
  }

  close(): void {
    this.#store?.close();
    this.#store = undefined;
  }

  async #catchUp(job: IndexJob): Promise<void> {
    const { archive, report, signal } = job;
    if (!ifPresent(() => statSync(archive.root).isDirectory())) {
      throw new PplxError(
        `There is no archive at ${archive.root}. Name it with --out, or make one with \`pplx-export sync\`.`,
      );
    }
    if (!this.#isCurrent()) {
      const lock = archive.lock('search');
      if (lock.tryAcquire()) lock.release();
      else if (!lock.held)
        report({ type: 'activity', text: 'Waiting for another command to update the search index' });
      await lock.hold(() => this.#update(job), signal);
    }
    this.#nameDamagedThreads(job);
  }

  #isCurrent(): boolean {
    if (this.#store?.isReplaced) {
      this.close();
      this.#isDamaged = false;
    }
    this.#store ??= Store.open(this.#path);
    return !!this.#store && !this.#isDamaged && this.#use((store) => isCurrent(store, this.archive));
  }

  async #update(job: IndexJob): Promise<void> {
    // Whoever held the lock may have done the work.
    if (this.#isCurrent()) return;
    const { updateIndex } = await import('./update.ts');
    if (!this.#store || this.#isDamaged) {
      this.close();
      this.#store = Store.create(this.#path);
      this.#isDamaged = false;
    }
    await updateIndex(this.#store, job).catch((error) => this.#fail(error));
  }

  #nameDamagedThreads({ archive, report }: IndexJob): void {
    const damaged = this.#use((store) => damagedFolders(store, this.#scope));
    const lines = damaged
      .slice(0, DAMAGED_THREADS_NAMED)
      .map(({ path, damage }) => `Search may miss text in ${archive.path(path)}: ${damage}`);
    if (damaged.length > lines.length)
      lines.push(`\`pplx-export verify\` names all ${damaged.length} damaged threads.`);
    for (const text of lines.filter((line) => !this.#warnings.has(line))) {
      warn({ report }, text);
      this.#warnings.add(text);
    }
  }

  #use<T>(work: (store: Store) => T): T {
    const store = this.#store;
    if (!store) throw new Error('The search index is not open.');
    try {
      return store.snapshot(() => work(store));
    } catch (error) {
      return this.#fail(error);
    }
  }

  #fail(error: unknown): never {
    this.#isDamaged ||= isDamage(error);
    throw error;
  }

  /** What `query` finds, with where each thread is or why it is nowhere. */
  #threads<Found extends ThreadSummary>(query: (store: Store) => Found[]): Found[] {
    return this.#use((store) => {
      const gone = store.note<GoneThreads>('gone');
      return query(store).map((thread) =>
        thread.folder
          ? { ...thread, folder: this.archive.path(thread.folder) }
          : { ...thread, gone: gone?.[thread.uuid] },
      );
    });
  }
}
