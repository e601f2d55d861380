/** Changes to a thread. Both name it by its context UUID, and both are safe to repeat. */
import type { Service } from './service.ts';

export function markViewed(service: Service, contextUuid: string): Promise<unknown> {
  const body = { context_uuids: [contextUuid] };
  return service.json({ path: '/rest/thread/mark_viewed', body }, (reply) => reply);
}

export function moveToSpace(service: Service, contextUuid: string, spaceUuid: string): Promise<void> {
  const body = { context_uuids: [contextUuid], new_collection_uuid: spaceUuid };
  return service.json({ path: '/rest/collections/batch_move_threads', body }, () => {});
}
