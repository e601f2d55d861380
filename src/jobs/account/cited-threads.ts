/**
 * The earlier threads that answers cite. A citation has only a thread's second id, and that thread may be archived
 * later or moved, so the citation leads to a page that is kept current, and the page leads on.
 */

import type { Library } from '../../archive/account/library.ts';
import { folderNameOf } from '../../archive/account/part-places.ts';
import { readThreadRecord } from '../../archive/folder/thread-record.ts';
import { CONVERSATION } from '../../archive/layout.ts';
import { asNamed } from '../../archive/names.ts';
import type { Catalog } from '../../archive/state/catalog.ts';
import type { CitedThread } from '../../render/account/pages.ts';

/** By the folder name of the account whose threads cite them. */
export function findCitedThreads(catalog: Catalog, libraries: Library[]): Map<string, CitedThread[]> {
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
function uuidsByContext({ states, archive }: Catalog, libraries: Library[]): Map<unknown, string> {
  const rows = libraries.flatMap(({ threads }) => threads).filter((row) => row.context_uuid);
  const contexts = new Map<string, unknown>(rows.map((row) => [row.entryUUID, row.context_uuid]));
  for (const [uuid, { copy }] of states)
    if (copy && !contexts.has(uuid))
      contexts.set(uuid, readThreadRecord(archive.path(copy.folder))?.psc_uuid);
  return new Map([...contexts].map(([uuid, context]) => [context, uuid]));
}
