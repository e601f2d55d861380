import { awaitAnswer, type WaitOptions } from '../../jobs/asking/ask.ts';
import { type AnswerFormat, chooseFormat, showAnswer } from '../answer-output.ts';
import type { Context } from '../context.ts';

export async function run(
  context: Context,
  flags: WaitOptions & AnswerFormat,
  reference: string,
): Promise<void> {
  const uuid = await context.archive.threadId(reference);
  const call = { storesNothing: flags.export === false };
  await showAnswer(context, chooseFormat(context, flags), (onUpdate) =>
    context.archive.online((job) => awaitAnswer(job, uuid, flags, onUpdate), call),
  );
}
