/** What people call a space: its title, slug or UUID, or the address of its page. */
import { unescape as decodeLeniently } from 'node:querystring';
import { PplxError, UsageError } from '../base/errors.ts';
import { oneLine } from '../base/text.ts';
import { idInAddress, packedIdIn, SPACE_PATHS, segmentsOf, threadIdFromSlug } from './urls.ts';

export interface NamedSpace {
  uuid?: string | undefined;
  slug: string;
  title: string;
}

/** The service knows no space of this slug that the account may open. */
export class UnknownSpaceError extends PplxError {}

/** The slug or UUID in an address. Any other text is a name already, and a title may hold `/` or `?`. */
export function parseSpaceReference(reference: string): string {
  const text = reference.trim();
  const isAddress = /^(?:https?:\/\/|(?:www\.)?perplexity\.ai\/)/i.test(text);
  const segments = segmentsOf(text);
  const position = segments.findIndex((segment) => SPACE_PATHS.includes(segment));
  const inPath = position < 0 ? undefined : segments[position + 1];
  if (inPath && (isAddress || text.startsWith('/') || threadIdFromSlug(inPath)))
    return decodeLeniently(inPath);
  const name = isAddress ? idInAddress(text, 'space') : text;
  if (name) return name;
  throw new UsageError(
    `"${oneLine(reference)}" names no space. Give its title, slug or UUID, or the URL of its page.`,
  );
}

/** Title words and then the packed id, as no title looks. */
export function isWholeSlug(name: string): boolean {
  return /^\S+-\S+$/.test(name) && packedIdIn(name) !== undefined;
}

/** A slug changes with the title, but for the id at its end. */
export function isSpaceNamed({ uuid, slug, title }: NamedSpace, reference: string): boolean {
  if (folded(title) === folded(reference)) return true;
  const name = parseSpaceReference(reference);
  const id = threadIdFromSlug(name);
  if (id && (id === uuid || id === threadIdFromSlug(slug))) return true;
  return [uuid, slug].some((known) => known && folded(known) === folded(name));
}

/** A sentence to end a message with, or nothing when no title is like the name. */
export function suggestSpace(spaces: NamedSpace[], name: string): string {
  const [nearest] = spaces
    .map(({ title }) => ({ title, likeness: likeness(folded(title), folded(name)) }))
    .filter(({ likeness }) => likeness > 0)
    .sort((left, right) => right.likeness - left.likeness);
  return nearest ? ` Did you mean "${oneLine(nearest.title)}"?` : '';
}

function folded(text: string): string {
  return text.trim().normalize('NFC').toLowerCase();
}

/** From 0 to 1: the share of their pairs of letters that two texts have in common, or 0 when that is small. */
function likeness(left: string, right: string): number {
  const pairsOf = (text: string) =>
    new Set([...` ${text}`].map((letter, index) => letter + ([...text][index] ?? ' ')));
  const [ours, theirs] = [pairsOf(left), pairsOf(right)];
  const share = (2 * [...ours].filter((pair) => theirs.has(pair)).length) / (ours.size + theirs.size);
  return share >= 0.25 ? share : 0;
}
