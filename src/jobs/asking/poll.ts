/** Reads a thread until its answer is there. Each look is a visit of its own, so P1 paces them. */
import { withoutSignatures } from '../../base/signatures.ts';
import { MINUTE } from '../../base/time.ts';
import { isNotFound } from '../../net/errors.ts';
import { waitsForUser } from '../../thread/live/outcome.ts';
import type { Thread } from '../../thread/model.ts';
import { needsBlocks } from '../../thread/parse.ts';
import { visitThread } from '../fetch/visit.ts';
import type { OnlineJob } from '../job.ts';
import type { Inquiry } from './inquiry.ts';

/** With the pauses of P1 between them, about a minute. */
const LOOKS_FOR_NEW_THREAD = 6;
/** Research waits a minute for a reply to its questions, and then goes on without. */
const REPLY_PATIENCE = 2 * MINUTE;

/** Ends when the turn is settled, or has not changed for `patience`. Looks at least once. */
export async function pollAnswer(inquiry: Inquiry, uuid: string, patience: number): Promise<void> {
  const { job } = inquiry;
  const { clock } = job;
  let last = { state: '', since: 0 };
  for (;;) {
    job.report({ type: 'activity', text: 'Looking for the answer in the thread' });
    const thread = await onceVisible(job, () => readAnswered(job, uuid));
    const turn = inquiry.turnIn(thread);
    inquiry.learn(thread, turn);
    if (turn && inquiry.isSettled) return;

    const state = withoutSignatures(JSON.stringify(turn ?? null));
    if (state !== last.state) last = { state, since: clock.monotonic() };
    const limit = turn && waitsForUser(turn) ? Math.min(patience, REPLY_PATIENCE) : patience;
    if (clock.monotonic() - last.since >= clock.scaledTimeout(limit)) return;
  }
}

/** A thread can answer 404 just after its creation. `look` must open a new visit each time. */
export async function onceVisible<T>(job: OnlineJob, look: () => Promise<T>): Promise<T> {
  for (let looks = 1; ; looks++) {
    try {
      return await look();
    } catch (error) {
      if (!isNotFound(error) || looks === LOOKS_FOR_NEW_THREAD) throw error;
      job.report({ type: 'activity', text: 'Waiting for the thread to appear' });
    }
  }
}

/** The second form of the thread is worth its request only when the writing is over. */
async function readAnswered(job: OnlineJob, uuid: string): Promise<Thread> {
  const isWritten = ({ turns }: Thread) => turns.at(-1)?.status.kind !== 'answering';
  const wantsBlocks = (thread: Thread) => isWritten(thread) && needsBlocks(thread);
  return (await visitThread(job.session.service, uuid, { wantsBlocks })).thread;
}
