/** Notes in the account's library the threads that other members have in one of its spaces. */
import { type LibraryRow, newestFirst, toLibraryRow } from '../../archive/account/library.ts';
import { ifAny } from '../../base/json.ts';
import { checkWhole } from '../../perplexity/paging.ts';
import { listSpaceThreads } from '../../perplexity/space-details.ts';
import { updateListing } from '../sync/list.ts';
import type { PartReader } from './part-reader.ts';
import { spaceOf } from './stored-parts.ts';

export const readSharedThreads: PartReader = async (job, part, { listing }) => {
  const { session } = job;
  const { library } = listing;
  const space = spaceOf(part);
  const isHere = (row: LibraryRow) => row.space?.uuid === space.uuid;
  const own = library.threads.filter(isHere).map(({ entryUUID }) => entryUUID);
  const list = await listSpaceThreads(session.service, space.slug, { known: own });
  const listed = list.rows;
  // A dead login is answered with an empty list, which must not replace the known rows.
  if (listed.length === 0 && !list.error && library.shared?.some(isHere)) await session.checkLogin();

  const known = new Set([...library.threads, ...(library.departed ?? [])].map(({ entryUUID }) => entryUUID));
  // Deleted threads linger in this list, so it is the author who tells whose a thread is.
  const ownNames = [
    session.account.key,
    ...listed.filter(({ uuid }) => known.has(uuid)).map(({ author }) => author),
  ];
  const rows = listed
    .filter(({ author }) => author && !ownNames.includes(author))
    .map((thread) => ({ ...toLibraryRow(thread), space, author: thread.author }));
  const ids = new Set(rows.map(({ entryUUID }) => entryUUID));
  const stays = (row: LibraryRow) => (!isHere(row) || list.error) && !ids.has(row.entryUUID);
  if (rows.length > 0 || library.shared?.some(isHere))
    await updateListing(job, listing, ({ shared = [] }) => ({
      shared: ifAny(newestFirst([...shared.filter(stays), ...rows])),
    }));
  // The main list should have these too. Most were deleted, but only asking for each can show that.
  const unlisted = listed
    .filter(({ uuid, author }) => !known.has(uuid) && ownNames.includes(author))
    .map((thread): LibraryRow => ({ ...toLibraryRow(thread), space, only_in_space: true }));
  if (unlisted.length > 0)
    await updateListing(job, listing, ({ departed = [] }) => ({ departed: [...departed, ...unlisted] }));
  checkWhole(list);
};
