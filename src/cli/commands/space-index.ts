import { count } from '../../base/text.ts';
import { resolveSpaceSlug } from '../../core/resolve.ts';
import { saveSpaceIndex } from '../../jobs/spaces/thread-list.ts';
import { parseSpaceReference } from '../../perplexity/space-names.ts';
import type { Context } from '../context.ts';

export async function run(context: Context, _flags: unknown, reference: string): Promise<void> {
  // An address of something else is refused before any request.
  parseSpaceReference(reference);
  const saved = await context.archive.online(async (job) => {
    const slug = await resolveSpaceSlug(job, reference);
    return { slug, ...(await saveSpaceIndex(job, slug)) };
  });
  context.print(saved, () => [`${count(saved.count, 'thread')} listed in ${saved.path}`]);
}
