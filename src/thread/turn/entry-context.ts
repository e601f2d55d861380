import type { FileRegistry } from '../files/file-registry.ts';
import type { Uploads } from '../files/uploads.ts';
import type { Source } from '../model.ts';

/** What the functions that read one entry share. */
export interface EntryContext {
  registry: FileRegistry;
  uploads: Uploads;
  /** Why the service has locked the entry or its thread, if it has. */
  lockedReason: string;
  /** What the entry's `[n]` marks mean. */
  sources: Source[];
  /** How many runs enclose what is being read. */
  depth: number;
}
