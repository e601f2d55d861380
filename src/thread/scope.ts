import type { FileCatalog } from './catalog.ts';
import type { Source } from './model.ts';
import type { Uploads } from './uploads.ts';

/** What the readers of one entry share. */
export interface Scope {
  catalog: FileCatalog;
  uploads: Uploads;
  /** Why the service has locked the entry or its thread, if it has. */
  lockedReason: string;
  /** What the entry's `[n]` marks mean. */
  sources: Source[];
  /** How many runs enclose what is being read. */
  depth: number;
}
