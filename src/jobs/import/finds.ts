/** What a file can turn out to hold. */
import type { ImportedRecord } from '../../archive/account/imported-records.ts';
import type { Original } from '../../archive/raw/originals.ts';
import { withTokensBlanked } from '../../archive/raw/store.ts';
import { readOriginal } from '../../thread/imports/read-original.ts';
import type { Space } from '../../thread/model.ts';
import type { RawThread } from '../../thread/raw/replies.ts';

export type Find =
  | { kind: 'replies'; raw: RawThread }
  | { kind: 'original'; original: Original }
  | { kind: 'record'; record: ImportedRecord; space?: Space }
  /** `failed` is for what may hold threads and could not be read. */
  | { kind: 'skipped' | 'failed'; reason: string };

/** Empty for a text of no known format. */
export function originalIn(bytes: Buffer): Find[] {
  const blanked = withTokensBlanked(bytes);
  const copy = readOriginal(blanked.toString());
  if (!copy) return [];
  const isEmpty = copy.turns.every(({ question, answer }) => !question.trim() && !answer);
  if (isEmpty)
    return [{ kind: 'skipped', reason: 'a thread in it is empty: it has no question and no answer' }];
  return [{ kind: 'original', original: { bytes: blanked, copy } }];
}
