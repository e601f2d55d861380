/**
 * A derived file names its inputs: a hash of each text in the raw records that it was made from. So the file alone
 * tells whether writing over it would destroy a last copy, on any machine and whatever else has been put back or lost.
 */
import { sha256 } from '../../base/hash.ts';

/** An item has few inputs, and only they are ever compared. */
const HASH_LENGTH = 8;

export function inputOf(...texts: unknown[]): string {
  return sha256(JSON.stringify(texts)).slice(0, HASH_LENGTH);
}

/**
 * An old file is `backed` while the records hold all that it names. If not, a new rendering may be `poorer`, with
 * nothing that the old file lacks, or the two have `diverged`.
 */
export type Backing = 'backed' | 'poorer' | 'diverged';

export function backingOf(named: string[], fresh: string[], held: ReadonlySet<string>): Backing {
  if (named.every((input) => held.has(input))) return 'backed';
  return fresh.every((input) => named.includes(input)) ? 'poorer' : 'diverged';
}
