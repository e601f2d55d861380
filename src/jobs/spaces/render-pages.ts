/** Writes `spaces/` from the libraries, the state and the saved spaces, and `account/` along with it. */
import { join } from 'node:path';
import { goneSpaceFinder } from '../../archive/account/gone-spaces.ts';
import { stampedIfChanged } from '../../archive/account/index-table.ts';
import { readSpaceContents } from '../../archive/account/space-contents.ts';
import {
  memberName,
  NO_SPACE,
  permissionLabel,
  spaceFileName,
  spaceRecords,
} from '../../archive/account/space-records.ts';
import { readSpaces } from '../../archive/account/space-store.ts';
import type { Archive } from '../../archive/archive.ts';
import { CONVERSATION, RECOVERED, SPACES_SUMMARY, toJson } from '../../archive/layout.ts';
import {
  applyDifferences,
  authorshipOf,
  type Changes,
  findDifferences,
  removalsOf,
} from '../../archive/markdown/generated-files.ts';
import { addRecovered, textsSayingMore } from '../../archive/markdown/recovery.ts';
import { asNamed, firstFreeName, nameKey, readableSlug } from '../../archive/names.ts';
import { goneReason } from '../../archive/state/thread-state.ts';
import { listNames, readJson, readText } from '../../base/files.ts';
import { asArray, asObject, asString } from '../../base/json.ts';
import { spaceUrl } from '../../perplexity/urls.ts';
import { spaceSections } from '../../render/account/space-sections.ts';
import { CONTENTS_PAGE, renderContentsPage, renderSpacePage, type SpacePage } from '../../render/space.ts';
import { renewAccountPages } from '../account/render-pages.ts';
import type { OfflineJob } from '../job.ts';
import { readLibraries, readTable } from '../records.ts';
import { announceKeptEdits, announceRecovery } from '../tally.ts';
import { groupBySpace, type SpaceGroup } from './group.ts';

/** The caller holds the index's lock. */
export function renewPages(job: OfflineJob, folder: string): Changes {
  const records = readSpaces(job.archive, readTable(job, spaceRecords(job.archive)));
  const libraries = readLibraries(job);
  const groups = groupBySpace(libraries, job.catalog, records);
  let files = renderPages(job.archive, folder, groups);
  if (recoverInstructions(folder, files)) {
    announceRecovery(job, folder);
    files = renderPages(job.archive, folder, groups);
  }
  // Removals first: on a disk that ignores case, a page whose name changed only in case is the same file.
  const vanished = listNames(folder).filter((name) => name.endsWith('.md') && !files.has(name.normalize()));
  const removed = applyDifferences(folder, removalsOf(folder, vanished)).changed;
  const { changed, keptEdits } = applyDifferences(folder, findDifferences(folder, files));
  const allKept = [
    ...announceKeptEdits(job, folder, keptEdits),
    ...renewAccountPages(job, libraries, groups),
  ];
  return { changed: [...changed, ...removed], keptEdits: allKept };
}

function renderPages(archive: Archive, folder: string, groups: SpaceGroup[]): Map<string, string> {
  const taken = new Set([nameKey(CONTENTS_PAGE), RECOVERED]);
  const present = listNames(folder).map((name) => name.normalize());
  const goneSince = goneSpaceFinder(archive);
  const spaces = groups.map((group) => {
    // A page keeps the name that it has, since the user's notes may link to it.
    const isNamedBySlug = present.includes(`${spaceFileName(group.slug)}.md`);
    const stem = spaceFileName(isNamedBySlug ? group.slug : readableSlug(group.slug, group.title));
    const file = firstFreeName(`${stem}.md`, (name) => !taken.has(nameKey(name)));
    taken.add(nameKey(file));
    return { page: toPage(archive, group, file, goneSince(group)), summary: toSummary(group, file) };
  });
  const pages = spaces.map(({ page }) => page);
  const summary = { generated_at: '', count: spaces.length, spaces: spaces.map((space) => space.summary) };
  const oldSummary = asObject(readJson(join(folder, SPACES_SUMMARY)));
  return new Map([
    ...pages.map((page): [string, string] => [page.file, renderSpacePage(page)]),
    [CONTENTS_PAGE, renderContentsPage(pages, present.includes(RECOVERED) && RECOVERED)],
    [SPACES_SUMMARY, toJson(stampedIfChanged(oldSummary, summary, 'generated_at'))],
  ]);
}

function toPage(
  archive: Archive,
  { uuid, slug, title, record, threads }: SpaceGroup,
  file: string,
  goneSince: string | undefined,
): SpacePage {
  return {
    file,
    goneSince,
    title: slug === NO_SPACE ? 'Outside any space' : title,
    url: slug === NO_SPACE ? '' : spaceUrl(slug),
    description: asString(record?.description),
    instructions: asString(record?.instructions),
    earlierInstructions: asArray(record?.earlier_instructions).map(asString),
    sections: spaceSections(readSpaceContents(archive, { uuid, title })),
    members: (record?.members ?? []).map((member) => ({
      name: memberName(member),
      role: permissionLabel(member),
    })),
    threads: threads.map(({ title, mode, time, account, state }) => ({
      ...{ title: title.trim() || 'Untitled', mode, time, account },
      path: state?.copy && `../${asNamed(state.copy.folder, title)}/${CONVERSATION}`,
      gone: goneReason(state),
    })),
  };
}

function toSummary({ slug, title, record, threads }: SpaceGroup, file: string) {
  const byAccount = new Map<string, number>();
  for (const { account } of threads) byAccount.set(account, (byAccount.get(account) ?? 0) + 1);
  return {
    slug,
    title,
    n_threads: threads.length,
    file,
    participants: [...byAccount].map(([account, amount]) => ({ account, n_threads: amount })),
    visible_to: [...new Set(threads.flatMap(({ listedBy }) => listedBy ?? []))].sort(),
    owner: record?.owner ?? null,
    contributors: record?.contributors ?? null,
    access: record?.access ?? null,
    max_contributors: record?.max_contributors ?? null,
  };
}

/** Keeps the instructions that a page shows and that neither a record nor a raw reply holds any more. */
function recoverInstructions(folder: string, files: Map<string, string>): boolean {
  const path = join(folder, RECOVERED);
  const shown = listNames(folder)
    .filter((name) => name.endsWith('.md') && name !== RECOVERED)
    .map((name) => readText(join(folder, name)) ?? '')
    .filter((page) => authorshipOf(page) === 'ours')
    .map((page) => ({ title: /^# .*/m.exec(page)?.[0], quoted: page.match(/^>.*/gm)?.join('\n') ?? '' }));
  const known = [...files.values(), readText(path) ?? ''];
  const lost = textsSayingMore(
    shown.map(({ quoted }) => quoted),
    known,
  );
  const texts = shown
    .filter(({ quoted }) => lost.includes(quoted))
    .map(({ title, quoted }) => `#${title}\n\n${quoted}`);
  if (texts.length > 0) addRecovered(path, texts);
  return texts.length > 0;
}
