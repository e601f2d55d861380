/** What the account's sync record says about its other parts: which there are, and how reading each went. */
import { PART_NAMES, PARTS, type PartName } from '../../perplexity/parts.ts';
import { SPACE_REFUSAL } from '../../perplexity/space-details.ts';
import type { Archive } from '../archive.ts';
import type { Problem } from '../store/problem.ts';
import { type Library, spacesIn } from './library.ts';
import { filesOfPart } from './part-files.ts';
import { spaceRecords } from './space-records.ts';
import type { Reading, SyncRecord } from './sync-record.ts';

export interface PartSpace {
  uuid: string;
  slug: string;
  title: string;
}

/** One thing to read: a part of the account, or of one of its spaces. */
export interface Part {
  name: PartName;
  space?: PartSpace;
}

export function partKey({ name, space }: Part): string {
  return space ? `${name} ${space.uuid}` : name;
}

/** The account's own parts, then space by space. Those that the last sync was told to leave out are not among them. */
export function partsOf(archive: Archive, sync: SyncRecord, library: Library | undefined): Part[] {
  const own = wantedNames(sync).filter((name) => !PARTS[name].perSpace);
  return [...own.map((name) => ({ name })), ...partsOfSpaces(sync, spacesOf(archive, sync, library).open)];
}

/** The parts of the spaces that the account once had and can no longer open. No sync asks for them. */
export function closedPartsOf(archive: Archive, sync: SyncRecord, library: Library | undefined): Part[] {
  return partsOfSpaces(sync, spacesOf(archive, sync, library).closed);
}

/** Whether a saved file of a part has been lost since the part was read, so that it must be read again. */
export function hasLostFiles(
  archive: Archive,
  account: string,
  part: Part,
  reading: Reading | undefined,
): boolean {
  return countSavedFiles(archive, account, part) < (reading?.files ?? 0);
}

export function countSavedFiles(archive: Archive, account: string, part: Part): number {
  return filesOfPart(archive, account, part).filter(({ path }) => path).length;
}

function wantedNames({ left_out = [] }: SyncRecord): PartName[] {
  return PART_NAMES.filter((name) => !left_out.some((left) => [name, PARTS[name].goesWith].includes(left)));
}

function partsOfSpaces(sync: SyncRecord, spaces: PartSpace[]): Part[] {
  const names = wantedNames(sync).filter((name) => PARTS[name].perSpace);
  return spaces.flatMap((space) => names.map((name) => ({ name, space })));
}

/** Of the saved spaces, those that the account's list or its threads name, or of which it has asked for a part. */
function spacesOf(archive: Archive, sync: SyncRecord, library: Library | undefined) {
  const records = spaceRecords(archive).read();
  const listed = sync.listed_spaces ?? [];
  const named = [...spacesIn(library).map(({ slug }) => slug), ...listed];
  const [open, closed] = [new Map<string, PartSpace>(), new Map<string, PartSpace>()];
  for (const slug of named) {
    const { uuid, title, error } = records.get(slug) ?? {};
    // The records are all accounts', so a refusal may be another one's. This account's list has the last word.
    const isOpen = error !== SPACE_REFUSAL || listed.includes(slug);
    if (uuid) (isOpen ? open : closed).set(uuid, { uuid, slug, title: title || slug });
  }
  const askedAbout = new Set(Object.keys(sync.attempts ?? {}).map((key) => key.split(' ')[1]));
  for (const [slug, { uuid, title }] of records)
    if (uuid && askedAbout.has(uuid)) closed.set(uuid, { uuid, slug, title: title || slug });
  return { open: [...open.values()], closed: [...closed.values()].filter(({ uuid }) => !open.has(uuid)) };
}

export function subjectOfPart(account: string, { space }: Part): Pick<Problem, 'account' | 'uuid' | 'title'> {
  return { account, uuid: space?.uuid, title: space?.title };
}
