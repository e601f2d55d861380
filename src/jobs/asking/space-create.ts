import { describeError, PplxError } from '../../base/errors.ts';
import { createSpace } from '../../perplexity/spaces.ts';
import { spaceUrl } from '../../perplexity/urls.ts';
import { explainFailure, mayHaveArrived } from '../fetch/request-failures.ts';
import type { OnlineJob } from '../job.ts';

export async function makeSpace(
  { session }: OnlineJob,
  title: string,
  description?: string,
): Promise<{ uuid: string; slug: string; url: string }> {
  try {
    const { uuid, slug } = await createSpace(session.service, title, description);
    return { uuid, slug, url: spaceUrl(slug) };
  } catch (error) {
    if (!mayHaveArrived(error)) throw explainFailure(error, 'The space was not created');
    throw new PplxError(
      `Perplexity did not confirm the space (${describeError(error)}). It may exist: look at your spaces before you try again.`,
    );
  }
}
