/** Reads a thread from the service, and stores nothing. */
import type { Visit } from '../net/pace-state.ts';
import type { Service } from '../perplexity/service.ts';
import { fetchThreadPages, type ReplyForm } from '../perplexity/threads.ts';
import type { Hints } from '../thread/mode.ts';
import type { Thread } from '../thread/model.ts';
import { needsBlocks, parseThread } from '../thread/parse.ts';
import { joinPages, type RawReply, type RawThread } from '../thread/raw.ts';

interface VisitOptions {
  hints?: Hints;
  /** Judges from the first reply whether to ask for the second. Default: if the thread needs it. */
  wantsBlocks?: (thread: Thread) => boolean;
}

/** One visit, which P1 separates from the next. */
export async function visitThread(
  service: Service,
  uuid: string,
  { hints, wantsBlocks = needsBlocks }: VisitOptions = {},
): Promise<{ raw: RawThread; thread: Thread }> {
  const visit = service.client.pacer.newVisit();
  const raw: RawThread = { plain: await fetchReply(service, uuid, 'plain', visit) };
  const thread = parseThread(raw, hints);
  if (!wantsBlocks(thread)) return { raw, thread };
  raw.blocks = await fetchReply(service, uuid, 'blocks', visit);
  return { raw, thread: parseThread(raw, hints) };
}

/** A visit that asks for the first reply only. */
export function glanceAtThread(service: Service, uuid: string): ReturnType<typeof visitThread> {
  return visitThread(service, uuid, { wantsBlocks: () => false });
}

export async function fetchReply(
  service: Service,
  uuid: string,
  form: ReplyForm,
  visit?: Visit,
  turnsListed?: number,
): Promise<RawReply> {
  return joinPages(await fetchThreadPages(service, uuid, form, visit, turnsListed));
}
