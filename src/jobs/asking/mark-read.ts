import { PplxError } from '../../base/errors.ts';
import { markViewed } from '../../perplexity/thread-actions.ts';
import { explainFailure, explainThreadError } from '../fetch/request-failures.ts';
import { glanceAtThread } from '../fetch/visit.ts';
import type { OnlineJob } from '../job.ts';

/** The service wants the thread's context UUID, which only the thread itself tells. */
export async function markThreadRead(
  job: OnlineJob,
  uuid: string,
): Promise<{ contextUuid: string; reply: unknown }> {
  const { thread } = await glanceAtThread(job.session.service, uuid).catch((error) => {
    throw explainThreadError(error, uuid);
  });
  const { contextUuid } = thread;
  if (!contextUuid)
    throw new PplxError(`Thread ${uuid} cannot be marked: Perplexity names no context for it.`);
  const reply = await markViewed(job.session.service, contextUuid).catch((error) => {
    throw explainFailure(error, `Thread ${uuid} was not marked as read`);
  });
  return { contextUuid, reply };
}
