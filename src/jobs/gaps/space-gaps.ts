/** The gaps that concern an account's spaces. */
import { type Library, spacesIn } from '../../archive/account/library.ts';
import { type SpaceRecord, spaceRecords } from '../../archive/account/space-records.ts';
import { readSpaces, spaceLosses } from '../../archive/account/space-store.ts';
import type { SyncRecord } from '../../archive/account/sync-record.ts';
import type { Archive } from '../../archive/archive.ts';
import { parseInstant } from '../../base/time.ts';
import { dueAgainAt } from '../../net/rules.ts';
import { SPACE_REFUSAL } from '../../perplexity/space-details.ts';
import { type Gap, gap, runSyncAt } from './gap.ts';

export interface SpaceLack {
  slug: string;
  uuid: string;
  title: string;
  name?: string;
  reason: string;
  /** When a fetch may help. Absent when none can. */
  dueAt?: number | undefined;
}

export function spaceGaps(
  archive: Archive,
  account: string,
  record: SyncRecord,
  library: Library | undefined,
): Gap[] {
  return spaceLacks(archive, record, library).map(({ uuid, title, name = null, reason, dueAt }) => {
    const remedy = dueAt === undefined ? { final: true } : { remedy: runSyncAt(dueAt) };
    return gap({ kind: 'space', account, uuid: uuid || null, title, name, reason, ...remedy });
  });
}

/** For the spaces that the account's list of spaces or its threads name. */
export function spaceLacks(archive: Archive, sync: SyncRecord, library: Library | undefined): SpaceLack[] {
  const records = readSpaces(archive, spaceRecords(archive).read());
  const listed = (sync.listed_spaces ?? []).map((slug) => {
    const { uuid = '', title = slug } = records.get(slug) ?? {};
    return { slug, uuid, title };
  });
  // A space that was renamed goes by the slug that its threads give it.
  const spaces = new Map([...listed, ...spacesIn(library)].map((space) => [space.uuid || space.slug, space]));
  return [...spaces.values()].flatMap((space) => {
    const lack = lackOf(archive, records.get(space.slug));
    return lack ? { ...space, ...lack } : [];
  });
}

function lackOf(
  archive: Archive,
  record: SpaceRecord | undefined,
): Omit<SpaceLack, 'slug' | 'uuid' | 'title'> | undefined {
  if (!record) return { reason: 'its instructions are not saved yet', dueAt: 0 };
  const { instructions, error, failures = 0, failed_at, members, raw_files } = record;
  const isRefused = error === SPACE_REFUSAL;
  const dueAt = isRefused ? undefined : dueAgainAt(failures, parseInstant(failed_at) ?? 0, Date.now());
  const [loss] = spaceLosses(archive, record);
  if (loss) return { name: loss.path, reason: `${loss.path} ${loss.problem}`, dueAt };
  if (failed_at) return { reason: `it could not be fetched (${error})`, dueAt };
  if (instructions !== undefined) return undefined;
  if (isRefused) return { reason: 'the account may no longer open it, so its instructions are not saved' };
  const wasAskedFor = members && raw_files;
  return wasAskedFor
    ? { reason: 'Perplexity sends no instructions for it; look on its page whether it has any' }
    : { reason: 'its instructions are not saved yet', dueAt };
}
