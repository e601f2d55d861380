/** The raw replies of an account's other parts, in `raw/account/<name>/<part>/`, and all that they ever listed. */

import { existsSync } from 'node:fs';
import { asObject, asObjects, asString, type JsonObject, tryParseJson } from '../../base/json.ts';
import { withoutSignatures } from '../../base/signatures.ts';
import { compareText } from '../../base/text.ts';
import { formatInstant } from '../../base/time.ts';
import { type PartItem, readItems, type StoredPartName } from '../../perplexity/part-items.ts';
import type { KeptItem } from '../../render/account/items.ts';
import { isContainedIn } from '../../thread/raw/replies.ts';
import type { Archive } from '../archive.ts';
import { RAW_ACCOUNTS } from '../layout.ts';
import { inputOf } from '../store/inputs.ts';
import { keepReply } from '../store/item.ts';
import { LedgerTable } from '../store/ledger.ts';
import { toRawBytes } from '../store/raw-bytes.ts';
import type { Format, RawCopy } from '../store/records.ts';
import { Records } from '../store/records.ts';
import { type PartPlace, RAW_REPLIES, rawPartFolder, subfolders } from './part-places.ts';

/** What one reading of a part brought. */
interface PartCopy {
  /** When this content was first seen. */
  seen_at: string;
  /** The list broke off, so what it lacks may still be there. */
  partial: boolean;
  replies: JsonObject[];
}

const PART_FORMAT: Format = {
  names: [RAW_REPLIES],
  isUsable: (bytes) => readingIn(new Map([[RAW_REPLIES, bytes]])).length > 0,
  covers(next, old) {
    const [[newer], [older]] = [readingIn(next), readingIn(old)];
    return Boolean(
      newer && older && newer.partial === older.partial && isContainedIn(older.replies, newer.replies),
    );
  },
};

/** With `wasRead`, its raw file must be there even if no ledger says so. */
export function partRecords(
  archive: Archive,
  account: string,
  part: PartPlace,
  { ledgers = new LedgerTable(archive), wasRead = false } = {},
): Records {
  const folder = rawPartFolder(account, part);
  const isLost = wasRead && !existsSync(archive.path(folder, RAW_REPLIES));
  return new Records(
    archive.path(folder),
    PART_FORMAT,
    ledgers.of(folder, isLost ? { raw_files: { [RAW_REPLIES]: '' } } : {}),
  );
}

/** Replies that say nothing new keep the time at which they were first seen. */
export function savePart(
  archive: Archive,
  account: string,
  part: PartPlace,
  { replies, partial }: Omit<PartCopy, 'seen_at'>,
): Promise<void> {
  const copyAt = (seen_at: string): RawCopy =>
    new Map([[RAW_REPLIES, toRawBytes({ seen_at, partial, replies })]]);
  return archive.withIndexLock(() => {
    const records = partRecords(archive, account, part);
    const old = records.current();
    const sameTime = copyAt(readingIn(old)[0]?.seen_at ?? '');
    if (!PART_FORMAT.covers(sameTime, old)) return keepReply(records, copyAt(formatInstant(Date.now())));
    return keepReply(records, PART_FORMAT.covers(old, sameTime) ? old : sameTime);
  });
}

/** Every item that any reading had: those of the last in its order, then the others. Undefined if there was none. */
export function keptItems(
  archive: Archive,
  account: string,
  part: PartPlace & { name: StoredPartName },
): KeptItem[] | undefined {
  const records = partRecords(archive, account, part);
  // A copy from another machine is kept last, but was seen in its own time.
  const earlier = records
    .earlier()
    .flatMap(readingIn)
    .sort((left, right) => compareText(left.seen_at, right.seen_at));
  const readings = [...earlier, ...readingIn(records.current())];
  if (readings.length === 0) return undefined;
  let kept = new Map<string, KeptItem>();
  for (const { seen_at, partial, replies } of readings) {
    const day = seen_at.slice(0, 10);
    const next = new Map(
      readItems(part.name, replies).map((item) => [item.id, renewed(kept.get(item.id), item, day)]),
    );
    for (const [id, item] of kept)
      if (!next.has(id)) next.set(id, partial ? item : { ...item, goneSince: item.goneSince ?? day });
    kept = next;
  }
  return [...kept.values()];
}

/** The accounts that have any part stored, by the name of their folder. */
export function accountsWithParts(archive: Archive): string[] {
  return subfolders(archive.path(RAW_ACCOUNTS));
}

/** The UUIDs of the spaces for which an account has this part stored. */
export function spacesWithPart(archive: Archive, account: string, name: StoredPartName): string[] {
  return subfolders(archive.path(rawPartFolder(account, { name })));
}

function renewed(old: KeptItem | undefined, item: PartItem, day: string): KeptItem {
  if (old?.text === undefined) return { ...item, earlier: old?.earlier ?? [] };
  if (item.text === undefined) return { ...old, goneSince: undefined };
  const { earlier, goneSince: _, ...before } = old;
  const content = ({ title, text, details }: PartItem) => JSON.stringify([title, text, details]);
  const replaced = content(before) === content(item) ? [] : [{ ...before, until: day }];
  return { ...item, earlier: [...replaced, ...earlier] };
}

/** None when the file is missing or damaged. */
function readingIn(copy: RawCopy): PartCopy[] {
  const { seen_at, partial, replies } = asObject(tryParseJson(copy.get(RAW_REPLIES)?.toString() ?? ''));
  return Array.isArray(replies)
    ? [{ seen_at: asString(seen_at), partial: partial === true, replies: asObjects(replies) }]
    : [];
}

/** Each text that an item has or had is an input of the page that shows it. */
export function inputsOfItems(items: KeptItem[] | undefined): string[] {
  const states = (items ?? []).flatMap((item): PartItem[] => [item, ...item.earlier]);
  return states.flatMap(({ title, text }) =>
    text === undefined ? [] : inputOf(withoutSignatures(text || title)),
  );
}
