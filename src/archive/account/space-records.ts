/** `index/space_meta.json`: each space's instructions and members, by slug. */
import { asArray, asString, type JsonObject } from '../../base/json.ts';
import { firstCharacters } from '../../base/text.ts';
import type { FullSpace, Member } from '../../perplexity/space-details.ts';
import type { SpaceDetails } from '../../perplexity/spaces.ts';
import type { Archive } from '../archive.ts';
import { nameKey, safeName } from '../names.ts';
import { IndexTable, stampedIfChanged } from './index-table.ts';

/** Stands for a slug, for the threads outside any space. */
export const NO_SPACE = '_no_space';
const FILE_NAME_LENGTH = 60;
const RECORDS_NAME = 'meta';
const PERMISSIONS: Record<number, string> = { 4: 'owner', 3: 'manager', 2: 'editor', 1: 'viewer' };

interface SpaceMember extends Member {
  permission_label: string;
}

export interface SpaceRecord extends JsonObject {
  slug: string;
  /** Set while the service refuses to open it. What was saved before stays. */
  error?: string | null;
  uuid?: string;
  title?: string;
  description?: string;
  /** Absent until a reply has told them. */
  instructions?: string | undefined;

  /** Instructions that the space no longer has, oldest first. */
  earlier_instructions?: string[] | undefined;
  owner?: SpaceMember | null;
  contributors?: SpaceMember[];
  members?: SpaceMember[];
  access?: number | null;
  max_contributors?: number | null;
  /** When this content was first seen. */
  fetched_at?: string;

  /** When it was first refused. A good reply takes this away. */
  gone_at?: string | undefined;
}

export function spaceRecords(archive: Archive): IndexTable<SpaceRecord> {
  return new IndexTable(archive, archive.indexFile('space', RECORDS_NAME));
}

/** `index/space_<slug>.json`, the list of a space's threads. */
export function spaceIndexPath(archive: Archive, slug: string): string {
  const name = spaceFileName(slug);
  return archive.indexFile('space', nameKey(name) === RECORDS_NAME ? `${name}_` : name);
}

export function spaceFileName(slug: string): string {
  return safeName(firstCharacters(slug.replace(/^\.|[^\p{L}\p{M}\p{N}._-]/gu, '_'), FILE_NAME_LENGTH), '_');
}

/** The record after a good reply. The list of spaces may omit the members, so it leaves them as they were. */
export function withDetails(
  old: SpaceRecord | undefined,
  slug: string,
  space: SpaceDetails | FullSpace,
): SpaceRecord {
  const { uuid, title, emoji, description, instructions = old?.instructions } = space;
  const replaced = old?.instructions && old.instructions !== instructions ? [old.instructions] : [];
  const earlier = [...new Set([...asArray(old?.earlier_instructions).map(String), ...replaced])];
  // A failure in between, such as another account's refusal, does not make the content new.
  const saved = { ...old, slug, error: null, gone_at: undefined };
  const record: SpaceRecord = {
    ...saved,
    uuid,
    title,
    emoji,
    description,
    instructions,
    earlier_instructions: earlier.length > 0 ? earlier : undefined,
    ...('maxContributors' in space && membership(space)),
  };
  return stampedIfChanged(saved, record, 'fetched_at');
}

/** People can go by their e-mail address, which what may be shared should not spread. */
export function memberName({ username, name }: Member): string {
  return (asString(username) || asString(name)).replace(/@\S*/g, '') || 'Someone';
}

/** The Python tool's own labels are in Chinese. */
export function permissionLabel({ permission }: Member): string {
  return PERMISSIONS[permission ?? 0] ?? 'member';
}

function membership(space: FullSpace) {
  const labelled = (member: Member): SpaceMember => ({
    ...member,
    permission_label: permissionLabel(member),
  });
  const owner = space.owner ? labelled(space.owner) : null;
  const contributors = space.contributors.map(labelled);
  return {
    owner,
    contributors,
    members: owner ? [owner, ...contributors] : contributors,
    access: space.access ?? null,
    max_contributors: space.maxContributors ?? null,
  };
}
