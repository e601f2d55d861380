import { count } from '../../base/text.ts';
import { withSpaceSlug } from '../../core/resolve.ts';
import { saveSpaceIndex } from '../../jobs/spaces/thread-list.ts';
import { parseSpaceReference } from '../../perplexity/space-names.ts';
import type { Context } from '../context.ts';

export async function run(context: Context, _flags: unknown, reference: string): Promise<void> {
  // An address of something else is refused before any request.
  parseSpaceReference(reference);
  const saved = await context.archive.online((job) =>
    withSpaceSlug(job, reference, async (slug) => ({ slug, ...(await saveSpaceIndex(job, slug)) })),
  );
  context.print(saved, () => [`${count(saved.count, 'thread')} listed in ${saved.path}`]);
}
