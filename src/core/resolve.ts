/** Which thread and which space a person means. Every command and tool asks here. */
import { PplxError, UsageError } from '../base/errors.ts';
import { oneLine } from '../base/text.ts';
import { explainFailure } from '../jobs/fetch/request-failures.ts';
import type { OnlineJob } from '../jobs/job.ts';
import {
  isSpaceNamed,
  isWholeSlug,
  type NamedSpace,
  parseSpaceReference,
  suggestSpace,
} from '../perplexity/space-names.ts';
import { listSpaces } from '../perplexity/spaces.ts';
import { isStartOfUuid, parseThreadReference } from '../perplexity/urls.ts';
import type { Filters } from '../search/model.ts';
import type { SearchIndex } from '../search/search-index.ts';
import type { Call } from './settings.ts';

interface Searchable {
  query<T>(queries: (index: SearchIndex) => T, call?: Call): Promise<T>;
}

/** A UUID, its start or any URL, as the UUID. Only a start needs the archive. */
export async function resolveThreadId(archive: Searchable, reference: string, call?: Call): Promise<string> {
  if (!isStartOfUuid(reference)) return parseThreadReference(reference);
  const { resolveThread } = await import('../search/read-thread.ts');
  return archive.query((index) => resolveThread(index, reference).uuid, call);
}

/** A title, slug, UUID or URL, as the slug that the service wants. Only a whole slug costs no request. */
export async function resolveSpaceSlug({ session }: OnlineJob, reference: string): Promise<string> {
  const name = parseSpaceReference(reference);
  // A whole slug may be that of somebody else's space, which is in no list of this account.
  if (isWholeSlug(name)) return name;
  // The archive's list would not do: titles change, and it knows no empty space.
  const spaces = await listSpaces(session.service).catch((error) => {
    throw explainFailure(error, 'The spaces could not be listed');
  });
  const [space, ...others] = spaces.filter((each) => isSpaceNamed(each, name));
  if (space && others.length > 0) throw ambiguity(name, [space, ...others]);
  if (space) return space.slug;
  const isInAddress = name !== reference.trim();
  if (isInAddress) return name;
  throw new PplxError(`This account has no space "${oneLine(name)}".${suggestSpace(spaces, name)}`);
}

/** The filters, with their space under a name that the index knows. A title covers every space that has it. */
export function withKnownSpace<Given extends Filters>(index: SearchIndex, filters: Given): Given {
  const { space } = filters;
  if (!space || index.count({ space }) > 0) return filters;
  const { spaces } = index.facets();
  const found = spaces.find((each) => isSpaceNamed(each, space));
  if (found) return { ...filters, space: found.uuid || found.slug };
  const name = parseSpaceReference(space);
  throw new UsageError(
    `The archive has no thread in a space "${oneLine(name)}".${suggestSpace(spaces, name)}`,
  );
}

function ambiguity(name: string, spaces: NamedSpace[]): UsageError {
  const slugs = spaces.map(({ slug }) => `\n  ${oneLine(slug)}`).join('');
  return new UsageError(`Several spaces are called "${oneLine(name)}". Give the slug of one:${slugs}`);
}
