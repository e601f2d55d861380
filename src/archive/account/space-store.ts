/** Each space's raw replies, in `raw/spaces/<uuid>/`. From them a record that is lost or out of date is made again. */
import { listNames } from '../../base/files.ts';
import { asString, isObject, type JsonObject, tryParseJson } from '../../base/json.ts';
import { type FullSpace, readFullSpace } from '../../perplexity/space-details.ts';
import { readSpace, type SpaceDetails } from '../../perplexity/spaces.ts';
import { isContainedIn } from '../../thread/raw/replies.ts';
import type { Archive } from '../archive.ts';
import { RAW_SPACES } from '../layout.ts';
import { safeName } from '../names.ts';
import { keepReply } from '../store/item.ts';
import { LedgerTable } from '../store/ledger.ts';
import { toRawBytes } from '../store/raw-bytes.ts';
import type { Format, RawCopy } from '../store/records.ts';
import { Records } from '../store/records.ts';
import { type SpaceRecord, spaceRecords, withDetails } from './space-records.ts';

/** The space's row in the list of spaces, and the reply for the space itself, which adds its members. */
const [ROW, DETAILS] = ['raw_row.json', 'raw_space.json'];

type SpaceReply = SpaceDetails | FullSpace;

const SPACE_FORMAT: Format = {
  names: [ROW, DETAILS],
  isUsable: (bytes) => parse(bytes) !== undefined,
  covers(next, old) {
    const instructions = [...next.values()].flatMap((bytes) => parse(bytes)?.instructions ?? []);
    const isCovered = ([name, bytes]: [string, Buffer]) => {
      const [older, newer] = [parse(bytes), next.get(name)];
      return older && newer && isContainedIn(older, parse(newer));
    };
    return new Set(instructions).size <= 1 && [...old].every(isCovered);
  },
};

export function rawSpaceFolder(uuid: string): string {
  return `${RAW_SPACES}/${safeName(uuid, '_')}`;
}

export function rawSpace(archive: Archive, uuid: string, ledgers = new LedgerTable(archive)): Records {
  return new Records(archive.path(rawSpaceFolder(uuid)), SPACE_FORMAT, ledgers.of(rawSpaceFolder(uuid)));
}

export function saveSpace(archive: Archive, slug: string, space: SpaceReply): Promise<void> {
  return archive.withIndexLock(async () => {
    const records = rawSpace(archive, space.uuid);
    const table = spaceRecords(archive);
    const known = completed(table.read().get(slug), slug, records);
    await keepReply(records, new Map([['maxContributors' in space ? DETAILS : ROW, toRawBytes(space.raw)]]));
    table.change(slug, () => withDetails(known, slug, space));
  });
}

/** Whether the space itself has been asked for, and not only listed. */
export function hasOwnReply(archive: Archive, uuid: string): boolean {
  return rawSpace(archive, uuid).current().has(DETAILS);
}

/** Every description and instruction that a raw reply of any space holds. */
export function rawSpaceTexts(archive: Archive): unknown[] {
  const replies = listNames(archive.path(RAW_SPACES)).flatMap((uuid) => repliesIn(rawSpace(archive, uuid)));
  return replies.flatMap(({ description, instructions }) => [description, instructions]);
}

/** The records by slug, with all that only the raw replies still know. */
export function readSpaces(
  archive: Archive,
  records = spaceRecords(archive).read(),
): Map<string, SpaceRecord> {
  const spaces = new Map(records);
  for (const uuid of listNames(archive.path(RAW_SPACES))) {
    const store = rawSpace(archive, uuid);
    const slug = repliesIn(store).at(-1)?.slug;
    const record = slug && completed(spaces.get(slug), slug, store);
    if (record) spaces.set(slug, record);
  }
  return spaces;
}

function completed(record: SpaceRecord | undefined, slug: string, store: Records): SpaceRecord | undefined {
  const replies = repliesIn(store);
  const isUnknown = ({ instructions }: SpaceReply) =>
    !record?.fetched_at ||
    (instructions &&
      instructions !== record.instructions &&
      !record.earlier_instructions?.includes(instructions));
  if (!replies.some(isUnknown)) return record;
  const rebuilt = replies.reduce(
    (known: SpaceRecord | undefined, reply) => withDetails(known, slug, reply),
    record,
  );
  return rebuilt && { ...rebuilt, error: record?.error ?? null, gone_at: record?.gone_at };
}

/** Oldest first. */
function repliesIn(store: Records): SpaceReply[] {
  const read = (copy: RawCopy) =>
    [...copy].flatMap(([name, bytes]) => {
      const reply = parse(bytes);
      return reply ? [name === DETAILS ? readFullSpace(reply) : readSpace(reply)] : [];
    });
  return [...store.earlier(), store.current()].flatMap(read);
}

function parse(bytes: Buffer): JsonObject | undefined {
  const reply = tryParseJson(bytes.toString());
  return isObject(reply) && asString(reply.uuid) ? reply : undefined;
}
