import { printable } from '../../base/text.ts';
import { threadJson } from '../../search/json.ts';
import { resolveThread, threadMarkdown } from '../../search/read-thread.ts';
import type { Context } from '../context.ts';
import { readIndex } from '../reading.ts';

export async function run(context: Context, _flags: unknown, reference: string): Promise<void> {
  const thread = await readIndex(context, (index) => resolveThread(index, reference));
  const markdown = threadMarkdown(context.archive.root, thread);
  context.print({ ...threadJson(thread), markdown }, () => [printable(markdown)]);
}
