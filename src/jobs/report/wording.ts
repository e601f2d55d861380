/** Gaps in plain words, for the terminal and the reader alike. */
import { count, oneLine } from '../../base/text.ts';
import { formatLocal } from '../../base/time.ts';
import type { Gap } from './gap.ts';

const TITLE_LENGTH = 60;

/** Gaps of one kind that have one remedy. */
export interface GapGroup {
  heading: string;
  remedy: string | null;
  final: boolean;
  gaps: Gap[];
}

const HEADINGS: Record<Gap['kind'], (amount: number, final: boolean) => string> = {
  sync: () => 'The archive may be out of date',
  sweep: () => 'A full sweep is due',
  'account-part': (amount, final) =>
    `${count(amount, 'part')} of the account ${final ? 'could not be read' : 'not read yet'}`,
  'not-fetched': (amount, final) =>
    `${count(amount, 'thread')} ${final ? 'never fetched' : 'not fetched yet'}`,
  failing: (amount) => `${count(amount, 'thread')} could not be fetched`,
  behind: (amount) => `${count(amount, 'thread')} not up to date`,
  damaged: (amount) => `${count(amount, 'damaged or lost file')} in the archive`,
  'no-answer': (amount) => `${count(amount, 'thread')} with an answer missing`,
  'second-reply': (amount) => `${count(amount, 'thread')} with only one of two replies`,
  'lesser-copy': (amount) => `${count(amount, 'thread')} with only a lesser copy, from an import`,
  file: (amount) => `${count(amount, 'file')} not saved`,
  space: (amount) => `${count(amount, 'space')} not saved in full`,
};

/** Those that can be closed come first. */
export function groupGaps(gaps: Gap[]): GapGroup[] {
  const groups = new Map<string, Gap[]>();
  const order = Object.keys(HEADINGS);
  const rank = ({ kind, final }: Gap) => Number(final) * order.length + order.indexOf(kind);
  for (const gap of gaps.toSorted((left, right) => rank(left) - rank(right))) {
    const key = `${rank(gap)} ${gap.remedy}`;
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    group.push(gap);
  }
  return [...groups.values()].flatMap((group) => {
    const [first] = group;
    if (!first) return [];
    const { kind, remedy, final } = first;
    return { heading: HEADINGS[kind](group.length, final), remedy, final, gaps: group };
  });
}

/** What the gap is about. */
export function gapSubject({ kind, account, uuid, title, name }: Gap): string {
  const item = title === null ? '' : oneLine(title, TITLE_LENGTH) || 'Untitled';
  if (!item && !uuid) return account ?? '';
  const label = kind === 'file' ? `${oneLine(name ?? '', TITLE_LENGTH)} in ${item}` : item;
  return uuid ? `${label} (${uuid})` : label;
}

/** What a verdict is about. A run answers only for its own `account`. */
export interface VerdictScope {
  account?: string | undefined;
  /** When the oldest part of an account was read, unless the last sync read them all. */
  asOf?: number | undefined;
}

/** The answer to "do I have everything?" */
export function gapVerdict(gaps: Gap[], { account, asOf }: VerdictScope): string {
  const whose = account === undefined ? '' : ` of ${account}`;
  const open = gaps.filter(({ final }) => !final).length;
  if (open > 0) return `The archive${whose} is not complete: ${count(open, 'gap')} can still be closed.`;
  const when = asOf === undefined ? '' : ` as of ${formatLocal(asOf).slice(0, 10)}`;
  const verdict =
    gaps.length > 0
      ? `All that can be had is archived${account ? ` for ${account}` : ''}${when}. ${count(gaps.length, 'gap')} cannot be closed.`
      : `The archive${whose} is complete${when}: nothing is known to be missing.`;
  return when
    ? `${verdict} Memories, Pages and the files of spaces may have changed since; \`pplx-export sync --full\` reads them again.`
    : verdict;
}
