import { markThreadRead } from '../../jobs/asking/mark-read.ts';
import { threadUrl } from '../../perplexity/urls.ts';
import { useJsonWhenPiped } from '../answer-output.ts';
import type { Context } from '../context.ts';

export async function run(context: Context, _flags: unknown, reference: string): Promise<void> {
  const uuid = await context.archive.threadId(reference);
  const { contextUuid, reply } = await context.archive.online((job) => markThreadRead(job, uuid), {
    storesNothing: true,
  });
  useJsonWhenPiped(context);
  context.print({ uuid, context_uuid: contextUuid, result: reply }, () => [
    `Marked as read: ${threadUrl(uuid)}`,
  ]);
}
