import { asString, type JsonObject } from '../../base/json.ts';
import type { Space } from '../content/specs.ts';
import { spaceSummary } from '../content/thread.ts';
import { json, type Reply, refusal } from '../exchange.ts';
import { newestFirst } from '../library.ts';
import type { Call } from './call.ts';
import { listPage, rowOf } from './lists.ts';
import { namedThreads } from './threads.ts';

const OWNER = 4;
const EDITOR = 2;
const NOT_ALLOWED = { status: 'failed', _response_type: 'VIEW_COLLECTION_NOT_ALLOWED' };

export function listSpaces(call: Call): Reply {
  return listPage(call, visibleSpaces(call), (space) => ({
    ...describeSpace(space),
    ...(!call.settings.listsInstructions && { instructions: undefined }),
  }));
}

export function getSpace(call: Call): Reply {
  if (!call.request.query.collection_slug) return refusal(422, 'VALIDATION_ERROR');
  const space = spaceInQuery(call);
  if (!space) return json(NOT_ALLOWED);
  const links = space.links && { link_configs: space.links.map((link) => ({ link })) };
  return json({ ...describeSpace(space), focused_web_config: links, ...space.extras });
}

/** Deleted threads linger here. */
export function listSpaceThreads(call: Call): Reply {
  const space = spaceInQuery(call);
  if (!space) return json(NOT_ALLOWED);
  const ofAllMembers = call.request.query.filter_by_user === 'false';
  const threads = call.library.threads.filter(
    (thread) =>
      thread.space === space &&
      thread.mode !== 'page' &&
      (ofAllMembers || thread.account === call.account.name),
  );
  return listPage(call, threads.sort(newestFirst), (thread) => ({
    ...rowOf(thread, call.settings),
    author_username: thread.account,
  }));
}

export function createSpace({ request: { body }, library, account }: Call): Reply {
  if (!asString(body.title)) return refusal(422, 'VALIDATION_ERROR');
  const space = library.addSpace({
    title: asString(body.title),
    description: asString(body.description),
    emoji: asString(body.emoji),
    instructions: asString(body.instructions),
    account: account.name,
  });
  return json(describeSpace(space));
}

export function moveThreads(call: Call): Reply {
  const space = spaceWithId(call, call.request.body.new_collection_uuid);
  const threads = namedThreads(call);
  if (!space || !threads) return json(NOT_ALLOWED);
  for (const thread of threads) thread.moveTo(space);
  return json({ status: 'success' });
}

export function spaceWithId(call: Call, uuid: unknown): Space | undefined {
  return visibleSpaces(call).find((space) => space.uuid === uuid);
}

function spaceInQuery(call: Call): Space | undefined {
  return visibleSpaces(call).find((space) => space.slug === call.request.query.collection_slug);
}

export function visibleSpaces({ library, account }: Call): Space[] {
  return library.spaces.filter((space) => [space.account, ...space.members].includes(account.name));
}

function describeSpace(space: Space): JsonObject {
  const member = (name: string, permission: number) => ({
    username: name,
    email: `${name}@example.com`,
    permission,
  });
  return {
    ...spaceSummary(space),
    description: space.description,
    instructions: space.instructions,
    access: 1,
    owner_user: member(space.account, OWNER),
    contributor_users: space.members.map((name) => member(name, EDITOR)),
  };
}
