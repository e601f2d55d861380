/** Builds `spaces/` from the libraries, the state and the saved spaces. Offline. */
import { join } from 'node:path';
import { stampedIfChanged } from '../../archive/account/index-table.ts';
import { permissionLabel, spaceFileName, spaceRecords } from '../../archive/account/space-records.ts';
import { readSpaces } from '../../archive/account/space-store.ts';
import type { Archive } from '../../archive/archive.ts';
import { CONVERSATION, RECOVERED, SPACES, toJson } from '../../archive/layout.ts';
import {
  applyDifferences,
  authorshipOf,
  findDifferences,
  removalsOf,
} from '../../archive/markdown/generated-files.ts';
import { addRecovered, textsSayingMore } from '../../archive/markdown/recovery.ts';
import { firstFreeName, nameKey } from '../../archive/names.ts';
import { takeFingerprint } from '../../archive/state/fingerprint.ts';
import { goneReason } from '../../archive/state/thread-state.ts';
import { listNames, readJson, readText, writeIfChanged } from '../../base/files.ts';
import { versionOfFiles } from '../../base/hash.ts';
import { asArray, asObject, asString } from '../../base/json.ts';
import { spaceUrl } from '../../perplexity/urls.ts';
import { CONTENTS_PAGE, renderContentsPage, renderSpacePage, type SpacePage } from '../../render/space.ts';
import type { JobResult, OfflineJob } from '../job.ts';
import { readLibraries, readTable } from '../records.ts';
import { announceKeptEdits, announceRecovery } from '../tally.ts';
import { groupBySpace, NO_SPACE, type SpaceGroup } from './group.ts';

const SUMMARY = 'spaces.json';

export interface SpacePages extends JobResult {
  /** The absolute path of the page that lists the spaces. */
  contents: string;
  /** Files in `spaces/` that were written or removed. */
  changed: string[];
  keptEdits: string[];
}

/** With `ifStale`, it does nothing when neither the pages nor what they are made from have been touched. */
export async function writeSpacePages(job: OfflineJob, { ifStale = false } = {}): Promise<SpacePages> {
  const { archive } = job;
  const folder = archive.path(SPACES);
  const stampPath = archive.notePath('space-pages');
  const result = { contents: join(folder, CONTENTS_PAGE), failures: [] };
  if (ifStale && readText(stampPath) === versionOfPages(archive))
    return { ...result, changed: [], keptEdits: [] };

  return archive.withIndexLock(() => {
    const records = readSpaces(archive, readTable(job, spaceRecords(archive)));
    const groups = groupBySpace(readLibraries(job), job.catalog, records);
    let files = renderPages(folder, groups);
    if (recoverInstructions(folder, files)) {
      announceRecovery(job, folder);
      files = renderPages(folder, groups);
    }
    // Removals first: on a disk that ignores case, a page whose name changed only in case is the same file.
    const vanished = listNames(folder).filter((name) => name.endsWith('.md') && !files.has(name));
    const removed = applyDifferences(folder, removalsOf(folder, vanished)).changed;
    const { changed, keptEdits } = applyDifferences(folder, findDifferences(folder, files));
    writeIfChanged(stampPath, versionOfPages(archive));

    return {
      ...result,
      changed: [...changed, ...removed],
      keptEdits: announceKeptEdits(job, folder, keptEdits),
    };
  });
}

function versionOfPages(archive: Archive): string {
  const pages = listNames(archive.path(SPACES)).map((name) => archive.path(SPACES, name));
  return JSON.stringify([takeFingerprint(archive), versionOfFiles([spaceRecords(archive).path, ...pages])]);
}

function renderPages(folder: string, groups: SpaceGroup[]): Map<string, string> {
  const taken = new Set([nameKey(CONTENTS_PAGE), RECOVERED]);
  const spaces = groups.map((group) => {
    const file = firstFreeName(`${spaceFileName(group.slug)}.md`, (name) => !taken.has(nameKey(name)));
    taken.add(nameKey(file));
    return { page: toPage(group, file), summary: toSummary(group, file) };
  });
  const pages = spaces.map(({ page }) => page);
  const summary = { generated_at: '', count: spaces.length, spaces: spaces.map((space) => space.summary) };
  const oldSummary = asObject(readJson(join(folder, SUMMARY)));
  return new Map([
    ...pages.map((page): [string, string] => [page.file, renderSpacePage(page)]),
    [CONTENTS_PAGE, renderContentsPage(pages, listNames(folder).includes(RECOVERED) && RECOVERED)],
    [SUMMARY, toJson(stampedIfChanged(oldSummary, summary, 'generated_at'))],
  ]);
}

function toPage({ slug, title, record, threads }: SpaceGroup, file: string): SpacePage {
  return {
    file,
    title: slug === NO_SPACE ? 'Outside any space' : title,
    url: slug === NO_SPACE ? '' : spaceUrl(slug),
    description: asString(record?.description),
    instructions: asString(record?.instructions),
    earlierInstructions: asArray(record?.earlier_instructions).map(asString),
    members: (record?.members ?? []).map((member) => ({
      name: asString(member.username) || asString(member.name) || 'Someone',
      role: permissionLabel(member),
    })),
    threads: threads.map(({ title, mode, time, account, state }) => ({
      ...{ title: title.trim() || 'Untitled', mode, time, account },
      path: state?.copy && `../${state.copy.folder}/${CONVERSATION}`,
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
