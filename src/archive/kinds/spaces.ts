/** The pages of `spaces/`, as an item of the store. They are made from the saved spaces, the libraries and the catalog. */

import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { listNames, readJson } from '../../base/files.ts';
import { asArray, asObject, asString } from '../../base/json.ts';
import { SPACE_REFUSAL } from '../../perplexity/space-details.ts';
import { spaceUrl } from '../../perplexity/urls.ts';
import type { SpaceContents } from '../../render/account/space-sections.ts';
import { spaceSections } from '../../render/account/space-sections.ts';
import { RECOVERED } from '../../render/input.ts';
import type { SpacePage } from '../../render/space.ts';
import { CONTENTS_PAGE, renderContentsPage, renderSpacePage } from '../../render/space.ts';
import { goneSpaceFinder } from '../account/gone-spaces.ts';
import { stampedIfChanged } from '../account/index-table.ts';
import { subfolders } from '../account/part-places.ts';
import { inputsOfItems } from '../account/part-store.ts';
import { readSpaceContents } from '../account/space-contents.ts';
import type { SpaceGroup } from '../account/space-groups.ts';
import { groupBySpace } from '../account/space-groups.ts';
import type { SpaceRecord } from '../account/space-records.ts';
import {
  memberName,
  NO_SPACE,
  permissionLabel,
  spaceFileName,
  spaceRecords,
} from '../account/space-records.ts';
import { rawSpace, rawSpaceFolder, rawSpaceTexts, readSpaces } from '../account/space-store.ts';
import type { Archive } from '../archive.ts';
import { CONVERSATION, RAW_LEDGER, RAW_SPACES, SPACES, SPACES_SUMMARY, toJson } from '../layout.ts';
import { isAllShown } from '../legacy/pages.ts';
import { asNamed, firstFreeName, nameKey, readableSlug } from '../names.ts';
import { goneReason } from '../state/thread-state.ts';
import type { View } from '../store/compare.ts';
import { inputOf } from '../store/inputs.ts';
import type { RawSource } from '../store/item.ts';
import type { ItemKind } from './kinds.ts';

export const spacesKind: ItemKind = ({ archive, catalog, libraries, ledgers, whenUnbacked }) => {
  const folder = archive.path(SPACES);
  const records = [...spaceRecords(archive).read().values()];
  const rawFolders = new Set([
    ...subfolders(archive.path(RAW_SPACES)),
    ...ledgers.foldersIn(RAW_SPACES).map((path) => posix.basename(path)),
  ]);
  const sources = [...rawFolders].map((uuid): RawSource => {
    const own = records.filter((record) => record.uuid === uuid);
    const isClosed = own.length > 0 && own.every(({ error }) => error === SPACE_REFUSAL);
    const about = {
      kind: 'space',
      uuid,
      title: own.at(-1)?.title,
      fix: isClosed ? 'none' : 'fetch',
    } as const;
    return { records: rawSpace(archive, uuid, ledgers), name: rawSpaceFolder(uuid), about };
  });
  const view = () => viewOf(archive, groupBySpace(libraries, catalog, readSpaces(archive)));
  return [{ folder, name: SPACES, sources, view, whenUnbacked }];
};

/** The texts of a space that the service can take back. */
export function inputsOfSpace(
  { description, instructions, earlier_instructions }: Partial<SpaceRecord>,
  contents: SpaceContents,
) {
  const texts = [description, instructions, ...asArray(earlier_instructions)].filter(Boolean);
  return [
    ...texts.map((text) => inputOf(text)),
    ...[contents.extras, contents.files, contents.skills].flatMap(inputsOfItems),
  ];
}

export function heldOfSpaces(archive: Archive): Set<string> {
  const saved = [...readSpaces(archive).values()].flatMap(({ uuid = '', title = '', ...record }) =>
    inputsOfSpace(record, readSpaceContents(archive, { uuid, title })),
  );
  return new Set([...saved, ...rawSpaceTexts(archive).map((text) => inputOf(text))]);
}

function viewOf(archive: Archive, groups: SpaceGroup[]): View {
  const folder = archive.path(SPACES);
  const taken = new Set([nameKey(CONTENTS_PAGE), RECOVERED]);
  const present = listNames(folder).map((name) => name.normalize());
  const goneSince = goneSpaceFinder(archive);
  const inputs = new Map<string, string[]>();
  const spaces = groups.map((group) => {
    // A page keeps the name that it has, since the user's notes may link to it.
    const isNamedBySlug = present.includes(`${spaceFileName(group.slug)}.md`);
    const stem = spaceFileName(isNamedBySlug ? group.slug : readableSlug(group.slug, group.title));
    const file = firstFreeName(`${stem}.md`, (name) => !taken.has(nameKey(name)));
    taken.add(nameKey(file));
    const contents = readSpaceContents(archive, group);
    inputs.set(file, inputsOfSpace(group.record ?? {}, contents));
    return { page: toPage(group, contents, file, goneSince(group)), summary: toSummary(group, file) };
  });
  const summary = { generated_at: '', count: spaces.length, spaces: spaces.map((space) => space.summary) };
  const oldSummary = asObject(readJson(join(folder, SPACES_SUMMARY)));
  const pages = new Map([
    ...spaces.map(({ page }): [string, string] => [page.file, renderSpacePage(page)]),
    [
      CONTENTS_PAGE,
      renderContentsPage(
        spaces.map(({ page }) => page),
        present.includes(RECOVERED) && RECOVERED,
      ),
    ],
    [SPACES_SUMMARY, toJson(stampedIfChanged(oldSummary, summary, 'generated_at'))],
  ]);
  return {
    pages,
    inputsOf: (path) => inputs.get(path) ?? [],
    held: () => heldOfSpaces(archive),
    formerPages: present.filter((name) => name.endsWith('.md')),
    mayBeUnwritten: !present.includes(SPACES_SUMMARY) && !existsSync(archive.path(RAW_LEDGER)),
    vouchesFor: (text) => isAllShown(text.match(/^>.*/gm)?.join('\n') ?? '', pages.values()),
  };
}

function toPage(
  { slug, title, record, threads }: SpaceGroup,
  contents: SpaceContents,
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
    sections: spaceSections(contents),
    members: (record?.members ?? []).map((member) => ({
      name: memberName(member),
      role: permissionLabel(member),
    })),
    threads: threads.map(({ title, mode, time, account, state }) => ({
      title: title.trim() || 'Untitled',
      mode,
      time,
      account,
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
