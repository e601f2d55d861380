/** Follows an answer as it is written, and takes its stream up again when it breaks. */
import type { JsonObject } from '../../base/json.ts';
import { oneLine } from '../../base/text.ts';
import { RequestError, SilenceError, TransientError } from '../../net/errors.ts';
import { type Query, reconnect, sendQuery } from '../../perplexity/ask.ts';
import { LiveEntry } from '../../thread/live/live-entry.ts';
import { outcomeOf } from '../../thread/live/outcome.ts';
import { warn } from '../job.ts';
import { AnswerFailedError, type Inquiry } from './inquiry.ts';
import { noteFollowUp } from './open-follow-ups.ts';

const FAILURE_LENGTH = 300;

/** `complete` needs nothing more; after `silent` the user's patience is used up. */
type StreamEnd = 'complete' | 'broken' | 'silent';

/** `continued` is the thread of a follow-up. Throws unless an event names the question's turn. */
export async function streamAnswer(inquiry: Inquiry, query: Query, continued?: string): Promise<StreamEnd> {
  const { job, timeout } = inquiry;
  const { service } = job.session;
  const read = (events: AsyncIterable<JsonObject[]>) => follow(inquiry, events, continued);
  const end = await sendQuery(service, query, { timeout, read });
  if (end !== 'broken' || !inquiry.turn || inquiry.isSettled) return end;

  warn(job, 'The answer stream broke off. Reconnecting.');
  try {
    return await reconnect(service, inquiry.turn.id, { timeout, read });
  } catch (error) {
    // The thread itself can still be read, and shows whether the trouble is more than this endpoint's.
    if (error instanceof RequestError || error instanceof AnswerFailedError) return 'broken';
    throw error;
  }
}

async function follow(
  inquiry: Inquiry,
  events: AsyncIterable<JsonObject[]>,
  continued: string | undefined,
): Promise<StreamEnd> {
  const entry = new LiveEntry();
  try {
    for await (const group of events) {
      for (const event of group) entry.add(event);
      if (group.length > 0 && entry.turnId) share(inquiry, entry, continued);
      if (entry.hasEnded) break;
    }
  } catch (error) {
    if (!(error instanceof TransientError) || !inquiry.turn) throw error;
    return error instanceof SilenceError ? 'silent' : 'broken';
  }
  if (entry.failure) {
    throw new AnswerFailedError(`Perplexity gave no answer (${oneLine(entry.failure, FAILURE_LENGTH)}).`);
  }
  if (!inquiry.turn) throw new TransientError('the stream ended before its first event');
  // A last event without an answer is checked against the stored thread.
  return inquiry.isSettled && outcomeOf(inquiry.turn) !== 'failed' ? 'complete' : 'broken';
}

function share(inquiry: Inquiry, entry: LiveEntry, continued: string | undefined): void {
  const thread = entry.read();
  const [turn] = thread.turns;
  if (continued && !inquiry.uuid) noteFollowUp(inquiry.job, continued, inquiry.earlierTurns);
  inquiry.identify(continued ?? thread.uuid);
  const hidesText = entry.hasGap && !entry.isComplete;
  inquiry.learn(thread, turn && hidesText ? { ...turn, answer: undefined } : turn);
}
