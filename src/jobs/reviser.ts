import { ThreadWriter } from '../archive/folder/thread-writer.ts';
import type { Catalog } from '../archive/state/catalog.ts';
import type { OfflineJob } from './job.ts';

/** A writer for jobs that only change folders that exist, and so name none. */
export function reviser({ signal }: OfflineJob, catalog: Catalog): ThreadWriter {
  return new ThreadWriter(catalog, { signal, ownerOf: (author) => author ?? '' });
}
