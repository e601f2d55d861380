/** `usage-backfill`: the credits that each thread cost, in `index/credit_usage_<account>.json`. */
import { IndexTable } from '../../archive/account/index-table.ts';
import { accountFinder } from '../../archive/account/owners.ts';
import { readThreadRecord } from '../../archive/folder/thread-record.ts';
import { REFUSALS_TO_GIVE_UP } from '../../archive/state/attempts.ts';
import { type Copy, isGone, stateTitle } from '../../archive/state/thread-state.ts';
import type { JsonObject } from '../../base/json.ts';
import { compareText } from '../../base/text.ts';
import { formatInstant, parseInstant } from '../../base/time.ts';
import { ItemRefusedError } from '../../net/errors.ts';
import { REQUEST_GAP } from '../../net/rules.ts';
import { type CreditUsage, fetchCreditUsage } from '../../perplexity/usage.ts';
import type { JobResult, OnlineJob } from '../job.ts';
import { runTasks } from '../queue/queue.ts';
import { tracker } from '../queue/task.ts';
import { readLibraries, readTable } from '../records.ts';

interface UsageRecord extends JsonObject, Partial<CreditUsage> {
  error?: string | undefined;
  fetched_at?: string;
  /** The state of the thread that the figure is for. The Python tool's records lack it. */
  thread_as_of?: string;
}

interface DueThread {
  uuid: string;
  contextUuid: string;
  title: string;
  copy: Copy;
}

export interface UsageResult extends JobResult {
  remaining: number;
  path: string;
  fetched: number;
  /** Threads without a figure that cannot be asked about: they are gone, or their replies name no context. */
  unobtainable: number;
  totalCents: number;
}

export async function backfillUsage(job: OnlineJob, limit?: number): Promise<UsageResult> {
  const { archive, session } = job;
  const table = new IndexTable<UsageRecord>(archive, archive.indexFile('credit_usage', session.account.key));
  const { due, unobtainable } = findDue(job, readTable(job, table));
  let fetched = 0;
  const track = tracker(job);
  const tasks = due.map((thread) =>
    track({
      kind: { name: 'usage', refusalsToGiveUp: REFUSALS_TO_GIVE_UP },
      id: thread.uuid,
      key: `usage ${thread.uuid}`,
      title: thread.title,
      pauses: REQUEST_GAP,
      run: async () => {
        await saveFigure(job, table, thread);
        fetched++;
        return undefined;
      },
    }),
  );
  const loop = await runTasks(job, { noun: 'thread', limit }, tasks);
  const totalCents = [...table.read().values()].reduce((sum, { usage_cents }) => sum + (usage_cents ?? 0), 0);
  return { ...loop, path: table.path, fetched, unobtainable, totalCents };
}

async function saveFigure(
  { session }: OnlineJob,
  table: IndexTable<UsageRecord>,
  thread: DueThread,
): Promise<void> {
  const { uuid, contextUuid, title, copy } = thread;
  const save = (change: UsageRecord) =>
    table.update(uuid, (old) => ({ ...old, psc_uuid: contextUuid, mode: copy.mode, title, ...change }));
  try {
    const usage = await fetchCreditUsage(session.service, contextUuid);
    await save({
      ...usage,
      error: undefined,
      fetched_at: formatInstant(Date.now()),
      thread_as_of: copy.as_of,
    });
  } catch (error) {
    if (error instanceof ItemRefusedError)
      await save({ error: error.message, fetched_at: formatInstant(Date.now()) });
    throw error;
  }
}

function findDue(job: OnlineJob, records: Map<string, UsageRecord>) {
  const { states, archive } = job.catalog;
  const accountOf = accountFinder(readLibraries(job), states);
  const due: DueThread[] = [];
  let unobtainable = 0;
  for (const [uuid, state] of states) {
    const { copy, title = '' } = state;
    const record = records.get(uuid);
    if (!copy || accountOf(uuid) !== job.session.account.key || isCurrent(record, copy, state.lastUpdated))
      continue;
    const contextUuid = !isGone(state) && readThreadRecord(archive.path(copy.folder))?.psc_uuid;
    if (contextUuid) due.push({ uuid, contextUuid, title: stateTitle(title), copy });
    else if (record?.usage_cents === undefined) unobtainable++;
  }
  due.sort((left, right) => compareText(left.copy.folder, right.copy.folder));
  return { due, unobtainable };
}

function isCurrent(record: UsageRecord | undefined, copy: Copy, lastUpdated: unknown): boolean {
  if (!record || record.error) return false;
  if (record.thread_as_of !== undefined) return record.thread_as_of === copy.as_of;
  return (parseInstant(record.fetched_at) ?? 0) >= (parseInstant(lastUpdated) ?? 0);
}
