/** Other members' threads that the archive lacks on purpose. They are no gap, but the user should know of them. */
import type { Library } from '../../archive/account/library.ts';
import type { ThreadState } from '../../archive/state/thread-state.ts';

export interface SharedThread {
  uuid: string;
  title: string;
  author: string;
  /** The title of its space. */
  space: string;
}

export function sharedLeftOut(library: Library, states: ReadonlyMap<string, ThreadState>): SharedThread[] {
  const rows = library.includes_shared ? [] : (library.shared ?? []);
  return rows
    .filter(({ entryUUID }) => !states.get(entryUUID)?.copy)
    .map(({ entryUUID: uuid, title, author = '', space }) => ({
      uuid,
      title: title ?? '',
      author,
      space: space?.title ?? '',
    }));
}
