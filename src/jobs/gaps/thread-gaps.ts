/** The gaps that concern single threads. */

import { type Finding, type FolderReport, isDamage, type Lack } from '../../archive/inspection/finding.ts';
import { ORIGINALS } from '../../archive/layout.ts';
import { retryAt } from '../../archive/state/attempts.ts';
import { isCurrent } from '../../archive/state/freshness.ts';
import type { ThreadState } from '../../archive/state/thread-state.ts';
import { formatLocal, parseInstant } from '../../base/time.ts';
import { threadUrl } from '../../perplexity/urls.ts';
import { isMadeId } from '../../thread/imports/formats.ts';
import type { PlannedThread } from '../sync/plan.ts';
import { type Gap, gap, isTooMany, REPORT_IT, RUN_SYNC, runSyncAt, SIGN_IN_AND_SYNC } from './gap.ts';
import type { Survey } from './survey.ts';

/** An account's last listing: up to which of the service's times it holds every thread, and when it was made. */
export interface Listing {
  watermark: number | undefined;
  listedAt: number;
}

/** Whether a fetch can help a thread: `obstacle` says why not, and `remedy` what is left to do. */
interface Reach {
  obstacle?: string;
  remedy?: string;
  /** The remedy for a file of it that we have given up on. */
  byHand?: string;
  /** Its export had no id, so no fetch can ask for it. */
  hasNoId?: boolean;
}

/** For the threads that an account lists, has listed or has fetched. */
export function gapsOfAccount(survey: Survey, account: string, threads: PlannedThread[]): Gap[] {
  const listed = threads.filter((thread) => thread.listed);
  const isGivenUp = ({ row, state }: PlannedThread) =>
    state?.unavailable ||
    survey.reports.get(row.entryUUID)?.some(({ lacks }) => lacks.some(({ isUnavailable }) => isUnavailable));
  const givenUp = listed.filter(isGivenUp);
  const doubted = new Set(isTooMany(givenUp.length, listed.length) ? givenUp : []);
  return threads.flatMap((thread) => {
    const gaps = gapsOfPlanned(survey, account, thread);
    return doubted.has(thread) ? gaps.map((each) => ({ ...each, final: false, remedy: REPORT_IT })) : gaps;
  });
}

function gapsOfPlanned(survey: Survey, account: string, thread: PlannedThread): Gap[] {
  const { row, state, action } = thread;
  const reports = survey.reports.get(row.entryUUID) ?? [];
  if (action === 'done' && reports.length === 0) return [];
  const reach = reachOf(thread);
  const subject = { account, uuid: row.entryUUID, title: row.title || state?.title || null };
  const inFolder = reports.flatMap((report) => folderGaps(report, reach));
  const own = threadGap(thread, reach);
  // The folder's own reason for being behind is the more exact one.
  const isTold =
    own?.kind === 'behind' &&
    inFolder.some(({ kind }) => ['behind', 'no-answer', 'lesser-copy'].includes(kind));
  return [...(own && !isTold ? [own] : []), ...inFolder].map((each) => ({ ...each, ...subject }));
}

/** For a thread that no account has listed or fetched: an import, as a rule. */
export function gapsOfUnlisted(survey: Survey, listings: Listing[], uuid: string, state: ThreadState): Gap[] {
  const reach = { ...reachOfUnlisted(listings, uuid, state), hasNoId: isMadeId(uuid) };
  const isLost = !state.copy && (state.status === 'ok' || state.status === 'pending');
  const lost = { kind: 'damaged', reason: 'its folder is gone', remedy: 'Import it again.' } as const;
  const gaps = isLost
    ? [gap({ ...lost, final: true })]
    : (survey.reports.get(uuid) ?? []).flatMap((report) => folderGaps(report, reach));
  return gaps.map((each) => ({ ...each, uuid, title: state.title || null }));
}

export function gapsOfStray(report: FolderReport): Gap[] {
  const gaps = folderGaps(report, { obstacle: 'nothing in its folder says which thread it is' });
  return gaps.map((each) => ({ ...each, title: report.folder }));
}

function reachOf({ row, action, listed, mode, state }: PlannedThread): Reach {
  const byHand = `Save it by hand from ${threadUrl(row.entryUUID, mode)}. Each sweep asks again.`;
  if (action === 'deleted' || action === 'expired') return { obstacle: goneWords(action) };
  if (state?.status !== 'error') return { byHand };
  if (!state.unavailable) return { byHand, remedy: runSyncAt(action === 'resting' ? retryAt(state) : 0) };
  const verb = listed || mode === 'page' ? 'does not give it out' : 'no longer lists it or gives it out';
  return { obstacle: `Perplexity ${verb} (${state.error})`, remedy: byHand };
}

function reachOfUnlisted(listings: Listing[], uuid: string, state: ThreadState): Reach {
  const { status, lastUpdated, exported_at } = state;
  if (status === 'deleted' || status === 'expired') return { obstacle: goneWords(status) };
  if (state.copy?.mode === 'page')
    return {
      obstacle: 'no sync reads an imported Page',
      remedy: `\`pplx-export export ${uuid}\` asks for it.`,
    };
  if (listings.length === 0) return { remedy: SIGN_IN_AND_SYNC };
  if (isMadeId(uuid)) return { obstacle: 'no synced thread has its questions and answers' };
  const [changedAt = 0, importedAt = 0] = [lastUpdated, exported_at].map(parseInstant);
  const mayBeListedNext = listings.some(
    ({ watermark, listedAt }) => watermark === undefined || (changedAt > watermark && listedAt <= importedAt),
  );
  const remedy = `\`pplx-export export ${uuid}\` asks for it all the same.`;
  return mayBeListedNext ? {} : { obstacle: 'no synced account lists it', remedy };
}

function goneWords(reason: 'deleted' | 'expired'): string {
  return reason === 'deleted' ? 'the thread was deleted on Perplexity' : 'Perplexity has purged the thread';
}

function threadGap({ row, state, action }: PlannedThread, reach: Reach): Gap | undefined {
  const copy = state?.copy;
  if (state?.status === 'error' && !reach.obstacle) {
    const when = action === 'resting' ? `after ${formatLocal(retryAt(state))}` : 'by the next sync';
    const cause = state.error ?? 'cause unknown';
    return within(reach, 'failing', `it could not be fetched (${cause}); tried again ${when}`);
  }
  if (!copy) {
    return state?.exported_at
      ? within(reach, 'damaged', 'its folder is gone')
      : within(reach, 'not-fetched', reach.obstacle ? 'it was never fetched' : 'it is not fetched yet');
  }
  const isBehind = !isCurrent(copy, row, state.lastUpdated) || copy.pending === 'doubt';
  if (isBehind) return within(reach, 'behind', 'it has changed since it was fetched');
  const isBack = action === 'updated' && (state.status === 'deleted' || state.status === 'expired');
  return isBack ? within(reach, 'behind', 'it is listed again') : undefined;
}

function folderGaps({ folder, findings, lacks }: FolderReport, reach: Reach): Gap[] {
  const lacksRaw = findings.some(({ kind }) => kind === 'raw');
  // A file that is missing or changed is among the lacks.
  const toldElsewhere = ['file', lacksRaw && 'record'];
  const damage = findings.filter((finding) => isDamage(finding) && !toldElsewhere.includes(finding.kind));
  return [
    ...damage.map((finding) => damageGap(finding, folder, reach)),
    ...lacks.map((lack) => lackGap(lack, reach)),
  ];
}

function lackGap(lack: Lack, reach: Reach): Gap {
  const { kind, reason, dueAt, needsNoFetch } = lack;
  const name = lack.name ?? null;
  if (lack.isBelieved && !reach.obstacle) {
    const remedy = (kind === 'file' && reach.byHand) || '`pplx-export sync --full` asks again.';
    return gap({ kind, name, reason, remedy, final: true });
  }
  if (dueAt === undefined || needsNoFetch) return gap({ kind, name, reason, final: !needsNoFetch });
  return { ...within(reach.obstacle ? reach : { remedy: runSyncAt(dueAt), ...reach }, kind, reason), name };
}

function damageGap({ kind, path, file, problem }: Finding, folder: string, reach: Reach): Gap {
  const reason = path === folder ? problem : `${file} ${problem}`;
  const facts = { kind: 'damaged', name: file ?? null, reason } as const;
  if (kind === 'unreadable') return gap({ ...facts, remedy: `Mend ${folder} by hand.` });
  if (kind === 'unrenderable')
    return gap({ ...facts, reason: `${problem}; its raw JSON is whole`, final: true });
  if (kind === 'unfinished') return within(reach, 'behind', 'its last fetch was cut short');
  if (kind !== 'raw') return gap(facts);
  if (reach.hasNoId && file?.startsWith(`${ORIGINALS}/`))
    return gap({
      ...facts,
      remedy: 'Import the file that it came from again.',
      final: Boolean(reach.obstacle),
    });
  return { ...within(reach, 'damaged', facts.reason), name: facts.name };
}

function within({ obstacle, remedy }: Reach, kind: Gap['kind'], reason: string): Gap {
  return obstacle
    ? gap({ kind, reason: `${reason}, and ${obstacle}`, remedy: remedy ?? null, final: true })
    : gap({ kind, reason, remedy: remedy ?? RUN_SYNC });
}
