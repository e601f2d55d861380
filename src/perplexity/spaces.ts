import { asObject, asString, type JsonObject } from '../base/json.ts';
import { BadReplyError } from '../net/errors.ts';
import type { List, OddRow } from './paging.ts';
import { collect, pagesOf, readPage } from './paging.ts';
import { PRIVATE_ACCESS, type Service } from './service.ts';

const PAGE_SIZE = 30;
const FOLDER_EMOJI = '1f4c1';

export interface SpaceDetails {
  uuid: string;
  slug: string;
  title: string;
  /** Code points in hexadecimal, such as `1f4c1`. */
  emoji: string;
  description: string;
  /** Undefined when the reply has no such key, which does not mean that the space has none. */
  instructions: string | undefined;
  raw: JsonObject;
}

/** The account's spaces. An empty result may also mean that the login is dead. */
export function listSpaces(service: Service): Promise<List<SpaceDetails>> {
  const path = '/rest/collections/list_user_collections';
  const fetchPage = (offset: number) =>
    service.ownList({ path, query: { limit: PAGE_SIZE, offset } }, readSpaces);
  return collect(pagesOf(fetchPage));
}

/** Not retried once it may have arrived, since that would create the space twice (E8). */
export function createSpace(service: Service, title: string, description = ''): Promise<SpaceDetails> {
  const body = {
    title,
    description,
    emoji: FOLDER_EMOJI,
    appearance: null,
    instructions: '',
    access: PRIVATE_ACCESS,
  };
  return service.json({ path: '/rest/collections/create_collection', body, creates: true }, readSpace);
}

function readSpaces(json: unknown): (SpaceDetails | OddRow)[] {
  return readPage(json, 'spaces', readSpace);
}

export function readSpace(json: unknown): SpaceDetails {
  const space = asObject(json);
  if (!asString(space.uuid)) throw new BadReplyError('the reply is not a space');
  return {
    uuid: asString(space.uuid),
    slug: asString(space.slug) || asString(space.uuid),
    title: asString(space.title),
    emoji: asString(space.emoji),
    description: asString(space.description),
    instructions: 'instructions' in space ? asString(space.instructions) : undefined,
    raw: space,
  };
}
