/** What a file can turn out to hold. */
import { parse } from 'node:path';
import type { Original } from '../../archive/folder/originals.ts';
import type { ImportedRecord } from '../../archive/kinds/imports.ts';
import { withTokensBlanked } from '../../archive/store/raw-bytes.ts';
import { oneLine } from '../../base/text.ts';
import { renderImportedSkill } from '../../render/imported-records.ts';
import { isMadeId } from '../../thread/imports/formats.ts';
import { readOriginal } from '../../thread/imports/read-original.ts';
import type { Space, Thread } from '../../thread/model.ts';
import type { RawThread } from '../../thread/raw/replies.ts';

export type Find =
  | { kind: 'replies'; raw: RawThread }
  | { kind: 'original'; original: Original }
  | { kind: 'record'; record: ImportedRecord; space?: Space; memories?: number }
  /** `failed` is for what may hold threads and could not be read. `part` is for less than the whole file. */
  | { kind: 'skipped' | 'failed'; reason: string; part?: string };

/** Empty for a text of no known format. */
export function originalIn(bytes: Buffer): Find[] {
  const blanked = withTokensBlanked(bytes);
  const copy = readOriginal(blanked.toString());
  if (!copy) return [];
  const isEmpty = copy.turns.every(({ question, answer }) => !question.trim() && !answer);
  if (isEmpty)
    return [
      {
        kind: 'skipped',
        reason: 'it is an empty thread, with no question and no answer',
        part: nameOf(copy),
      },
    ];
  return [{ kind: 'original', original: { bytes: blanked, copy } }];
}

export function skillIn(bytes: Buffer, path: string): Find {
  const page = renderImportedSkill(parse(path).name, bytes.toString());
  return { kind: 'record', record: { kind: 'skill', bytes, page } };
}

function nameOf({ uuid, contextUuid, title }: Thread): string {
  const id = isMadeId(uuid) ? contextUuid : uuid;
  return oneLine(['thread', id, title && `"${title}"`].filter(Boolean).join(' '));
}
