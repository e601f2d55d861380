/** Reading the parts that are kept as their raw replies. */
import type { Part, PartSpace } from '../../archive/account/part-records.ts';
import { partKey } from '../../archive/account/part-records.ts';
import { keptItems, savePart } from '../../archive/account/part-store.ts';
import { saveSpace } from '../../archive/account/space-store.ts';
import { readSyncRecord } from '../../archive/account/sync-record.ts';
import type { JsonObject } from '../../base/json.ts';
import { isStoredPart, readItems, SPACE_EXTRAS } from '../../perplexity/part-items.ts';
import { fetchSpace } from '../../perplexity/space-details.ts';
import type { OnlineJob } from '../job.ts';
import type { TaskError } from '../queue/task.ts';
import { ItemError, isTaskError } from '../queue/task.ts';
import type { PartReader, PartRun } from './part-reader.ts';

const SUDDENLY_EMPTY = 'it came back empty, although it was not before';

type Replies = AsyncIterable<JsonObject>;

export function storing(fetch: (job: OnlineJob, part: Part, sync: PartRun) => Replies): PartReader {
  return async (job, part, sync) => {
    const { error } = await storeReplies(job, part, fetch(job, part, sync));
    if (error) throw error;
  };
}

/** What came before a failure is stored too, marked as partial. The caller is to throw the `error`. */
export async function storeReplies(job: OnlineJob, part: Part, source: Replies) {
  const replies: JsonObject[] = [];
  let error: TaskError | undefined;
  try {
    for await (const reply of source) replies.push(reply);
  } catch (thrown) {
    if (!isTaskError(thrown)) throw thrown;
    error = thrown;
  }
  if (!error && isSuddenlyEmpty(job, part, replies)) throw new ItemError(SUDDENLY_EMPTY);
  if (replies.length > 0)
    await savePart(job.archive, job.session.account.key, part, { replies, partial: Boolean(error) });
  return { replies, error };
}

/** The service can answer 200 with nothing, so a list that has lost all its items is confirmed when two runs get it. */
function isSuddenlyEmpty({ archive, session }: OnlineJob, part: Part, replies: JsonObject[]): boolean {
  const { name } = part;
  const account = session.account.key;
  if (!isStoredPart(name) || readItems(name, replies).length > 0) return false;
  const hadItems = keptItems(archive, account, { ...part, name })?.some(({ goneSince }) => !goneSince);
  return (
    Boolean(hadItems) && readSyncRecord(archive, account).attempts?.[partKey(part)]?.error !== SUDDENLY_EMPTY
  );
}

/** The list of spaces omits their links, so this needs the reply for the space itself, which a full sync already has. */
export async function* fetchSpaceExtras(job: OnlineJob, part: Part, { spaces }: PartRun): Replies {
  const { slug } = spaceOf(part);
  let space = spaces.details.get(slug);
  if (!space) {
    space = await fetchSpace(job.session.service, slug);
    await saveSpace(job.archive, slug, space);
  }
  yield Object.fromEntries(Object.entries(space.raw).filter(([key]) => Object.hasOwn(SPACE_EXTRAS, key)));
}

export function spaceOf({ name, space }: Part): PartSpace {
  if (!space) throw new TypeError(`${name} is a part of a space`);
  return space;
}
