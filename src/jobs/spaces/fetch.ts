/** Saves the instructions and members of spaces. */
import type { Library } from '../../archive/library.ts';
import { type SpaceRecord, spaceRecords, withDetails } from '../../archive/space-records.ts';
import { readSyncRecord, updateSyncRecord } from '../../archive/sync-record.ts';
import { oneLine } from '../../base/text.ts';
import { formatInstant, parseInstant } from '../../base/time.ts';
import { RefusedError, RequestError } from '../../net/errors.ts';
import { dueAgainAt, REQUEST_GAP } from '../../net/rules.ts';
import { fetchSpace, isSpaceRefusal, SPACE_REFUSAL } from '../../perplexity/space-details.ts';
import { listSpaces } from '../../perplexity/spaces.ts';
import { type JobResult, type OnlineJob, warn } from '../job.ts';
import { runPaced } from '../paced-loop.ts';
import { runInRotation } from '../rotation.ts';
import { runStep } from '../steps.ts';
import { readTable } from '../tables.ts';

export interface SpaceName {
  slug: string;
  title: string;
}

export interface FetchedSpaces extends JobResult {
  /** Slugs. */
  saved: Set<string>;
  /** Spaces that the account's threads name, and that it may not open. */
  refused: SpaceName[];
}

/** The instructions of spaces that are not saved yet. Once all are, it makes no request. */
export async function saveNewSpaces(job: OnlineJob, library: Library): Promise<FetchedSpaces> {
  const result = noSpacesFetched();
  if (!holdsListedSpaces(job)) await runStep(result, () => saveListedSpaces(job, result, []));
  const records = spaceRecords(job.archive).read();
  const unsaved = spacesIn(library).filter(({ slug }) => isDue(records.get(slug)));
  if (unsaved.length > 0) await runStep(result, () => saveEach(job, unsaved, result));
  return result;
}

/** Every space of the account anew, with its members. */
export async function refreshSpaces(job: OnlineJob, library: Library | undefined): Promise<FetchedSpaces> {
  const result = noSpacesFetched();
  const records = readTable(job, spaceRecords(job.archive));
  const listed: (SpaceName & { uuid: string })[] = [];
  await runStep(result, () => saveListedSpaces(job, result, listed));
  const others = spacesIn(library).filter(
    (space) => !listed.some(({ uuid, slug }) => uuid === space.uuid || slug === space.slug),
  );
  // Those without members go first, so that an interrupted run goes on where it stopped.
  const hasMembers = ({ slug }: SpaceName) => Number(Boolean(records.get(slug)?.members));
  const spaces = [...listed, ...others].sort((left, right) => hasMembers(left) - hasMembers(right));
  await runStep(result, () => saveEach(job, spaces, result));
  return result;
}

export async function saveSpaces(job: OnlineJob, spaces: SpaceName[]): Promise<FetchedSpaces> {
  const result = noSpacesFetched();
  await runStep(result, () => saveEach(job, spaces, result));
  return result;
}

function noSpacesFetched(): FetchedSpaces {
  return { saved: new Set(), refused: [], failures: [] };
}

/** False before the first listing, and once the records are lost: no thread leads to an empty space. */
function holdsListedSpaces(job: OnlineJob): boolean {
  const listed = readSyncRecord(job.archive, job.session.account.key).listed_spaces;
  const records = readTable(job, spaceRecords(job.archive));
  return Array.isArray(listed) && listed.every((slug) => records.has(slug));
}

function saveListedSpaces(job: OnlineJob, { saved }: FetchedSpaces, found: SpaceName[]): Promise<JobResult> {
  const { archive, session } = job;
  return runPaced<string>(job, {
    items: ['spaces'],
    noun: 'list',
    describe: (id) => ({ id, title: 'The list of spaces' }),
    pauses: () => REQUEST_GAP,
    run: async () => {
      const spaces = await listSpaces(session.service);
      for (const space of spaces) {
        await spaceRecords(archive).update(space.slug, (old) => withDetails(old, space.slug, space));
        saved.add(space.slug);
        found.push(space);
      }
      // A dead login is answered with an empty list.
      if (spaces.length === 0 && !session.probed) await session.checkLogin();
      await updateSyncRecord(archive, session.account.key, () => ({
        listed_spaces: spaces.map(({ slug }) => slug),
      }));
    },
  });
}

function saveEach(
  job: OnlineJob,
  spaces: SpaceName[],
  { saved, refused }: FetchedSpaces,
): Promise<JobResult> {
  const records = spaceRecords(job.archive);
  const save = async ({ slug, title }: SpaceName) => {
    try {
      const details = await fetchSpace(job.session.service, slug);
      await records.update(slug, (old) => withDetails(old, slug, details));
      saved.add(slug);
    } catch (error) {
      if (error instanceof RequestError)
        await records.update(slug, (old) => withError(old ?? { slug }, error));
      if (!isSpaceRefusal(error)) throw error;
      refused.push({ slug, title });
      warn(
        job,
        `${job.session.account.key} may not open the space "${oneLine(title)}". What was saved of it stays.`,
      );
    }
    return undefined;
  };
  return runInRotation<SpaceName>(job, {
    name: 'spaces',
    items: spaces,
    noun: 'space',
    describe: ({ slug, title }) => ({ id: slug, title: title || slug }),
    pauses: () => REQUEST_GAP,
    run: save,
  });
}

function withError(record: SpaceRecord, error: RequestError): SpaceRecord {
  if (isSpaceRefusal(error))
    return { ...record, error: SPACE_REFUSAL, failures: undefined, failed_at: undefined };
  // A dead login says nothing about the space.
  if (error instanceof RefusedError) return record;
  const failures = (record.failures ?? 0) + 1;
  return { ...record, error: error.message, failures, failed_at: formatInstant(Date.now()) };
}

/** A refused space waits for `--refresh-spaces`, and one that keeps failing for its day (E5). */
function isDue(record: SpaceRecord | undefined): boolean {
  if (record?.instructions !== undefined) return false;
  if (!record?.failures) return !record?.error;
  return dueAgainAt(record.failures, parseInstant(record.failed_at) ?? 0, Date.now()) <= Date.now();
}

/** Each space once, under the name that its newest thread gives it. */
export function spacesIn(library: Library | undefined) {
  const spaces = (library?.threads ?? []).flatMap(({ space }) => (space?.slug ? [space] : []));
  return [...new Map(spaces.toReversed().map((space) => [space.uuid || space.slug, space])).values()];
}
