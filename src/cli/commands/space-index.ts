import { count } from '../../base/text.ts';
import { saveSpaceIndex } from '../../jobs/spaces/thread-list.ts';
import { parseSpaceReference } from '../../perplexity/space-details.ts';
import type { Context } from '../context.ts';

export async function run(context: Context, _flags: unknown, reference: string): Promise<void> {
  const slug = parseSpaceReference(reference);
  const saved = await context.archive.online((job) => saveSpaceIndex(job, slug));
  context.print({ slug, ...saved }, () => [`${count(saved.count, 'thread')} listed in ${saved.path}`]);
}
