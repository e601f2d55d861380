/**
 * The earlier threads that answers cite. A citation has only a thread's second id, and that thread may be archived
 * later or moved, so the citation leads to a page that is kept current, and the page leads on.
 */

import { compareText } from '../../base/text.ts';
import type { CitedThread } from '../../render/account/pages.ts';
import type { Cited } from '../../thread/model.ts';
import { distinctItems } from '../../thread/turn/cited.ts';
import { readThreadRecord } from '../folder/thread-record.ts';
import { CONVERSATION } from '../layout.ts';
import { asNamed } from '../names.ts';
import type { Library } from './library.ts';
import { folderNameOf } from './part-places.ts';
import type { KnownThreads } from './space-groups.ts';

/** By the folder name of the account whose threads cite them. */
export function findCitedThreads(catalog: KnownThreads, libraries: Library[]): Map<string, CitedThread[]> {
  const cited = new Map<string, Set<string>>();
  for (const { copy } of catalog.states.values()) {
    if (!copy?.via || !copy.cites) continue;
    const account = folderNameOf(copy.via);
    cited.set(account, new Set([...(cited.get(account) ?? []), ...copy.cites]));
  }
  if (cited.size === 0) return new Map();
  const uuids = uuidsByContext(catalog, libraries);
  const describe = (id: string): CitedThread => {
    const { copy, title } = catalog.states.get(uuids.get(id) ?? '') ?? {};
    return { id, title: title || 'Untitled', path: copy && `${asNamed(copy.folder, title)}/${CONVERSATION}` };
  };
  return new Map([...cited].map(([account, ids]) => [account, [...ids].sort().map(describe)]));
}

/** Opens only the folders of threads whose second id no library has. */
function uuidsByContext({ states, archive }: KnownThreads, libraries: Library[]): Map<unknown, string> {
  const rows = libraries.flatMap(({ threads }) => threads).filter((row) => row.context_uuid);
  const contexts = new Map<string, unknown>(rows.map((row) => [row.entryUUID, row.context_uuid]));
  for (const [uuid, { copy }] of states)
    if (copy && !contexts.has(uuid))
      contexts.set(uuid, readThreadRecord(archive.path(copy.folder))?.psc_uuid);
  return new Map([...contexts].map(([uuid, context]) => [context, uuid]));
}

/** The same for the memories and notes that answers cite. Each gets a place to link to, whether or not we have it. */
export function findCitedItems({ states }: KnownThreads): Map<string, Cited[]> {
  const cited = new Map<string, Cited[]>();
  for (const { copy } of states.values()) {
    if (!copy?.via || !copy.cited_items) continue;
    const account = folderNameOf(copy.via);
    const items = cited.get(account) ?? [];
    items.push(...copy.cited_items);
    cited.set(account, items);
  }
  const byId = (left: Cited, right: Cited) => compareText(left.id, right.id);
  return new Map([...cited].map(([account, items]) => [account, distinctItems(items).sort(byId)]));
}
