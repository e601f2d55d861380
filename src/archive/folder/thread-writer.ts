import { formatInstant } from '../../base/time.ts';
import type { LibraryRow } from '../account/library.ts';
import type { Catalog } from '../state/catalog.ts';
import type { LockedThread } from './locked-thread.ts';

/** The way in for every job that changes a thread's folder. */
export class ThreadWriter {
  constructor(
    private readonly catalog: Catalog,
    private readonly signal: AbortSignal,
  ) {}

  /** Runs `work` as the thread's only writer, with the catalog up to date about it. */
  async exclusively<T>(uuid: string, work: (thread: LockedThread) => T | Promise<T>): Promise<T> {
    // Loaded only now, since it brings the parser and the renderer, which most runs never need.
    const { LockedThread } = await import('./locked-thread.ts');
    const catalog = this.catalog;
    const locked = () => {
      catalog.recheck(uuid);
      return work(new LockedThread(catalog, uuid));
    };
    return catalog.archive.withThreadLock(uuid, locked, this.signal);
  }

  /** Records that the service no longer has the thread (E4). Nothing that was archived is removed. */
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
