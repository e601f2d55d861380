/** The gaps that concern an account's other parts. */
import type { Library } from '../../archive/account/library.ts';
import { filesOfPart, type SpaceFile } from '../../archive/account/part-files.ts';
import {
  closedPartsOf,
  isPartDamaged,
  type Part,
  partKey,
  partsOf,
} from '../../archive/account/part-records.ts';
import type { Reading, SyncRecord } from '../../archive/account/sync-record.ts';
import type { Archive } from '../../archive/archive.ts';
import { oneLine } from '../../base/text.ts';
import { PARTS } from '../../perplexity/parts.ts';
import { type Gap, gap, outlookOf } from './gap.ts';

type Lack = Pick<Gap, 'reason'> & Partial<Pick<Gap, 'remedy' | 'final'>>;

export function partGaps(
  archive: Archive,
  account: string,
  record: SyncRecord,
  library: Library | undefined,
): Gap[] {
  const gapsOf = (part: Part, isClosed: boolean) => {
    const last = record.attempts?.[partKey(part)];
    const lack = isPartDamaged(archive, account, part, last)
      ? { reason: `what was saved of ${PARTS[part.name].label} is damaged or lost` }
      : lackOf(part, last);
    const about = subjectOf(account, part);
    const flawed = filesOfPart(archive, account, part).filter(({ path, entry }) => !path || entry.unexpected);
    const gaps = [
      ...(lack ? [gap({ kind: 'account-part', ...about, name: part.name, ...lack })] : []),
      ...flawed.map((file) =>
        gap({ kind: 'file', ...about, name: file.name, ...fileLack(part, file, lack) }),
      ),
    ];
    return isClosed ? gaps.map(outOfReach) : gaps;
  };
  return [
    ...partsOf(archive, record, library).flatMap((part) => gapsOf(part, false)),
    ...closedPartsOf(archive, record, library).flatMap((part) => gapsOf(part, true)),
  ];
}

export function subjectOf(account: string, { space }: Part): Pick<Gap, 'account' | 'uuid' | 'title'> {
  return { account, uuid: space?.uuid ?? null, title: space?.title ?? null };
}

function outOfReach(open: Gap): Gap {
  const reason = `${open.reason}, and the account can no longer open the space`;
  return { ...open, reason, remedy: null, final: true };
}

/** `the AI profile`, `the files of "Tea"` */
export function partTitle({ name, space }: Part): string {
  return space ? `${PARTS[name].label} of "${oneLine(space.title)}"` : PARTS[name].label;
}

/** A file can be had as long as its part is still to be read. */
function fileLack(part: Part, { entry, path }: SpaceFile, ofPart: Lack | undefined): Lack {
  const { error, asset_expired, downloaded_to, unexpected } = entry;
  const byHand = {
    remedy: `Save it by hand from ${PARTS[part.name].place}. Each sweep asks again.`,
    final: true,
  };
  if (path) return { reason: `it is saved as it came twice, but it ${unexpected}`, ...byHand };
  const reason =
    error ?? (downloaded_to ? 'the saved file is lost or has changed' : 'it is not downloaded yet');
  if (asset_expired) return { reason: `Perplexity no longer has it (${reason})`, final: true };
  return { ...(ofPart && !ofPart.final && !entry.unavailable ? ofPart : byHand), reason };
}

function lackOf({ name }: Part, reading: Reading | undefined): Lack | undefined {
  const { label, place, remedy = `Save ${label} by hand from ${place}.` } = PARTS[name];
  if (!reading) return { reason: `no sync has read ${label} yet` };
  return reading.error
    ? { reason: `${label} could not be read (${reading.error})`, ...outlookOf(reading, remedy) }
    : undefined;
}
