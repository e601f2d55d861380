/** Writes `account/` from the raw replies. No page there is ever removed. */
import { join } from 'node:path';
import type { Library } from '../../archive/account/library.ts';
import { filesOfPart } from '../../archive/account/part-files.ts';
import { accountFolder, folderNameOf } from '../../archive/account/part-places.ts';
import { accountsWithParts, keptItems, spacesWithPart } from '../../archive/account/part-store.ts';
import { readSyncRecord } from '../../archive/account/sync-record.ts';
import { RECOVERED } from '../../archive/layout.ts';
import { applyDifferences, findDifferences, withoutSeal } from '../../archive/markdown/generated-files.ts';
import { addRecovered, textsSayingMore } from '../../archive/markdown/recovery.ts';
import { readText } from '../../base/files.ts';
import { asString } from '../../base/json.ts';
import { contentOf } from '../../render/account/items.ts';
import { isPlaceholder } from '../../render/account/missing.ts';
import { type AccountContent, renderAccountPages } from '../../render/account/pages.ts';
import { CITED_THREADS_PAGE, NOTES } from '../../render/account/places.ts';
import { CONTENTS_PAGE } from '../../render/space.ts';
import type { OfflineJob } from '../job.ts';
import type { SpaceGroup } from '../spaces/group.ts';
import { announceKeptEdits, announceRecovery } from '../tally.ts';
import { findCitedItems } from './cited-items.ts';
import { findCitedThreads } from './cited-threads.ts';

/** These only lead to other pages. */
const LISTS = [CONTENTS_PAGE, CITED_THREADS_PAGE, `${NOTES}.md`, 'artifacts.md'];

/** The caller holds the index's lock. Returns where hand-edited pages were kept. */
export function renewAccountPages(job: OfflineJob, libraries: Library[], spaces: SpaceGroup[]): string[] {
  const cited = findCitedThreads(job.catalog, libraries);
  const items = findCitedItems(job.catalog);
  const accounts = new Set([...accountsWithParts(job.archive), ...cited.keys(), ...items.keys()]);
  return [...accounts].flatMap((account) => {
    const folder = job.archive.path(accountFolder(account));
    const render = () =>
      sparingCopies(
        folder,
        renderAccountPages({
          ...contentOfAccount(job, account, spaces),
          citedThreads: cited.get(account) ?? [],
          citedItems: items.get(account) ?? [],
        }),
      );
    let pages = render();
    if (recoverText(folder, pages)) {
      announceRecovery(job, folder);
      pages = render();
    }
    const differences = findDifferences(folder, pages).filter(({ isOnlyEdited }) => !isOnlyEdited);
    return announceKeptEdits(job, folder, applyDifferences(folder, differences).keptEdits);
  });
}

/** The paths, in the account's folder, of the pages that its stored parts give. */
export function pagesOfParts(job: OfflineJob, account: string): string[] {
  if (!accountsWithParts(job.archive).includes(folderNameOf(account))) return [];
  return [
    ...renderAccountPages({ ...contentOfAccount(job, account, []), citedThreads: [], citedItems: [] }).keys(),
  ];
}

function contentOfAccount(
  { archive }: OfflineJob,
  account: string,
  spaces: SpaceGroup[],
): Omit<AccountContent, 'citedThreads' | 'citedItems'> {
  const name = 'space-memories';
  const { left_out, attempts } = readSyncRecord(archive, account);
  return {
    account,
    itemsOf: (part) => keptItems(archive, account, { name: part }),
    whyMissing: (part) => {
      if (left_out?.includes(part)) return 'left-out';
      return attempts?.[part]?.read_at && !attempts[part].error ? 'unlisted' : 'unread';
    },
    spaceMemories: spacesWithPart(archive, account, name).map((uuid) => ({
      space: spaces.find((space) => space.uuid === uuid)?.title ?? uuid,
      memories: keptItems(archive, account, { name, space: { uuid } }) ?? [],
    })),
    looseFiles: filesOfPart(archive, account, { name: 'artifacts' }).map(({ name, entry, path }) => ({
      ...{ id: asString(entry.uuid), name },
      path: path?.slice(accountFolder(account).length + 1),
    })),
    hasRecovered: readText(archive.path(accountFolder(account), RECOVERED)) !== undefined,
  };
}

/** A page whose raw replies are lost is still a copy, and no placeholder takes its place. */
function sparingCopies(folder: string, pages: Map<string, string>): Map<string, string> {
  const hasCopy = (path: string) => !isPlaceholder(readText(join(folder, path)) ?? pages.get(path) ?? '');
  return new Map([...pages].filter(([path, page]) => !(isPlaceholder(page) && hasCopy(path))));
}

/** Keeps the pages that are about to be written over, and that say something which no raw reply holds any more. */
function recoverText(folder: string, pages: Map<string, string>): boolean {
  const path = join(folder, RECOVERED);
  const replaced = findDifferences(folder, pages)
    .filter((difference) => difference.found === 'ours' && !LISTS.includes(difference.path))
    .map(({ existing }) => withoutSeal(String(existing)));
  const lost = textsSayingMore(replaced.map(contentOf), [...pages.values(), readText(path) ?? '']);
  const texts = replaced
    .filter((page) => lost.includes(contentOf(page)))
    .map((page) => page.replace(/^#/gm, '##'));
  if (texts.length > 0) addRecovered(path, texts);
  return texts.length > 0;
}
