/** One space: its instructions, its members and its threads. */
import { asNumber, asObject, asObjects, asString, isObject, type JsonObject } from '../base/json.ts';
import { RequestError } from '../net/errors.ts';
import { SPACE_REFUSALS } from './classify.ts';
import type { List } from './paging.ts';
import { collect, pagesOf } from './paging.ts';
import { type ListedThread, readRows } from './rows.ts';
import type { Service } from './service.ts';
import { readSpace, type SpaceDetails } from './spaces.ts';

export const SPACE_REFUSAL = 'VIEW_COLLECTION_NOT_ALLOWED';
const PAGE_SIZE = 50;
/** What the service sends when it ignores the size that was asked for. */
const DEFAULT_PAGE_SIZE = 20;

export interface Member {
  username: string;
  email: string;
  name: string;
  /** 4 for the owner, 2 for an editor. */
  permission: number | null;
}

export interface FullSpace extends SpaceDetails {
  owner: Member | undefined;
  contributors: Member[];
  access: number | undefined;
  maxContributors: number | undefined;
}

export function fetchSpace(service: Service, slug: string): Promise<FullSpace> {
  const call = { path: '/rest/collections/get_collection', query: { collection_slug: slug } };
  return service.json(call, (json) => readFullSpace(asObject(json)));
}

interface SpaceListOptions {
  /** Leaves out the threads of other members. */
  onlyOwn?: boolean;
  /** Threads that are known to be in the space. A short list that has them all needs no request to confirm its end. */
  known?: string[];
}

/** Newest first. An empty result may also mean that the login is dead. */
export function listSpaceThreads(
  service: Service,
  slug: string,
  { onlyOwn = false, known }: SpaceListOptions = {},
): Promise<List<ListedThread>> {
  const path = '/rest/collections/list_collection_threads';
  const query = { collection_slug: slug, limit: PAGE_SIZE, filter_by_user: onlyOwn };
  const fetchPage = (offset: number) => service.json({ path, query: { ...query, offset } }, readRows);
  const isWhole = (rows: ListedThread[]) =>
    rows.length < DEFAULT_PAGE_SIZE && Boolean(known?.every((uuid) => rows.some((row) => row.uuid === uuid)));
  return collect(pagesOf(fetchPage), isWhole);
}

/** The account has left the space, or the space was deleted. It says nothing about the login. */
export function isSpaceRefusal(error: unknown): boolean {
  return error instanceof RequestError && [SPACE_REFUSAL, ...SPACE_REFUSALS].includes(error.causeCode ?? '');
}

export function readFullSpace(space: JsonObject): FullSpace {
  return {
    ...readSpace(space),
    owner: isObject(space.owner_user) ? readMember(space.owner_user) : undefined,
    contributors: asObjects(space.contributor_users).map(readMember),
    access: asNumber(space.access),
    maxContributors: asNumber(space.max_contributors),
  };
}

function readMember(user: JsonObject): Member {
  return {
    username: asString(user.username),
    email: asString(user.email),
    name: asString(user.name),
    permission: asNumber(user.permission) ?? null,
  };
}
