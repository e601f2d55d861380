import { UsageError } from '../../base/errors.ts';
import { oneLine } from '../../base/text.ts';
import { makeSpace } from '../../jobs/asking/space-create.ts';
import { useJsonWhenPiped } from '../answer-output.ts';
import type { Context } from '../context.ts';

export async function run(context: Context, flags: { description?: string }, title: string): Promise<void> {
  if (!title.trim()) throw new UsageError('The title is empty.');
  context.interruptionMessage = 'Interrupted. The space may exist: look at your spaces before you try again.';
  const space = await context.archive.online((job) => makeSpace(job, title, flags.description), {
    storesNothing: true,
  });
  useJsonWhenPiped(context);
  context.print(space, () => [`Created ${space.url}`, `UUID: ${oneLine(space.uuid)}`]);
}
