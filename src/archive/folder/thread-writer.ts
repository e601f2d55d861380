import { formatInstant } from '../../base/time.ts';
import type { LibraryRow } from '../account/library.ts';
import type { Catalog } from '../state/catalog.ts';
import type { Arrival } from './arrival.ts';
import { type FileFetcher, LockedThread, type WriterOptions, type Written } from './locked-thread.ts';

/** The way in for every job that changes a thread's folder. */
export class ThreadWriter {
  readonly catalog: Catalog;
  readonly #options: WriterOptions;

  constructor(catalog: Catalog, options: WriterOptions) {
    this.catalog = catalog;
    this.#options = options;
  }

  /** Runs `work` as the thread's only writer, with the catalog up to date about it. */
  exclusively<T>(uuid: string, work: (thread: LockedThread) => T | Promise<T>): Promise<T> {
    const { catalog } = this;
    const locked = () => {
      catalog.recheck(uuid);
      return work(new LockedThread(catalog, uuid, this.#options));
    };
    return catalog.archive.withThreadLock(uuid, locked, this.#options.signal);
  }

  store(arrival: Arrival, fetchFiles?: FileFetcher): Promise<Written> {
    return this.exclusively(arrival.uuid, (thread) => thread.store(arrival, fetchFiles));
  }

  /** E4: records that the service no longer has the thread. Nothing that was archived is removed. */
  markGone(uuid: string, reason: 'expired' | 'deleted', row?: LibraryRow, account?: string): Promise<void> {
    return this.exclusively(uuid, async (thread) => {
      const now = formatInstant(Date.now());
      await thread.closeAsGone(`remote_${reason}`, now);
      const verdict =
        reason === 'expired'
          ? { status: reason, note: 'ENTRY_EXPIRED', expired_at: now }
          : { status: reason, note: 'ENTRY_DELETED', deleted_at: now };
      this.catalog.setVerdict(uuid, verdict, row, account);
    });
  }
}
