/** Fetches one thread and archives it: the step that `batch`, `export` and `ask` share. */

import type { Arrival } from '../archive/arrival.ts';
import type { Written } from '../archive/locked-thread.ts';
import type { ThreadWriter } from '../archive/thread-writer.ts';
import { GoneError, RequestError } from '../net/errors.ts';
import { needsBlocks, parseThread } from '../thread/parse.ts';
import type { RawThread } from '../thread/raw.ts';
import type { OnlineJob } from './job.ts';
import { fetchReply } from './thread-visit.ts';

export interface ThreadOrder extends Pick<Arrival, 'uuid' | 'row' | 'staleRow'> {
  /** Also try the files that keep failing and are not due yet. */
  insist?: boolean | undefined;
}

/** Throws a `GoneError`, after recording it, when the service no longer has the thread. */
export async function archiveThread(
  job: OnlineJob,
  writer: ThreadWriter,
  order: ThreadOrder,
): Promise<Written> {
  const { service, downloader, account } = job.session;
  const { insist, ...known } = order;
  const row = order.row ?? order.staleRow;
  const visit = service.client.pacer.newVisit();
  const raw: RawThread = {};
  const arrival: Arrival = { ...known, raw, via: account.key, asOf: Date.now() };
  try {
    raw.plain = await fetchReply(service, order.uuid, 'plain', visit, order.row?.query_count);
    if (needsBlocks(parseThread(raw, { listedMode: row?.mode ?? undefined }))) {
      raw.blocks = await fetchReply(service, order.uuid, 'blocks', visit);
    }
  } catch (error) {
    // Half a thread is better than none, but never takes the place of a whole one.
    if (raw.plain && error instanceof RequestError) {
      await writer.exclusively(order.uuid, async (thread) => {
        if (!thread.read()) await thread.store({ ...arrival, lacksBlocks: true }, { downloader });
      });
    }
    if (error instanceof GoneError) await writer.markGone(order.uuid, error.reason, row);
    throw error;
  }
  return writer.store(arrival, { downloader, insist });
}
