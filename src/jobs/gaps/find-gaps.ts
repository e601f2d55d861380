/** The one list of all that an archive lacks. Offline. */
import { signedOutAt } from '../../accounts/saved-logins.ts';
import {
  type Library,
  libraryPath,
  listedAccounts,
  readIntactLibrary,
} from '../../archive/account/library.ts';
import { accountFinder } from '../../archive/account/owners.ts';
import {
  lastFinishedAt,
  listedAt,
  readSyncRecord,
  syncedAccounts,
} from '../../archive/account/sync-record.ts';
import { cacheConclusion } from '../../archive/inspection/inspections.ts';
import { safeName } from '../../archive/names.ts';
import type { ThreadState } from '../../archive/state/thread-state.ts';
import { parseInstant } from '../../base/time.ts';
import type { OfflineJob } from '../job.ts';
import { assessAccount, type PlannedThread } from '../sync/plan.ts';
import { accountGaps, oddRowGaps } from './account-gaps.ts';
import { aimedAt, type Gap, gap } from './gap.ts';
import { partGaps } from './part-gaps.ts';
import { spaceGaps } from './space-gaps.ts';
import { type Survey, surveyArchive } from './survey.ts';
import { gapsOfAccount, gapsOfStray, gapsOfUnlisted } from './thread-gaps.ts';

export interface AccountThreads {
  library: Library;
  threads: PlannedThread[];
}

/** What the archive holds and lacks, of one account or of all. */
export interface Assessment {
  accounts: AccountThreads[];
  /** The threads that no account has listed or fetched. */
  others: [uuid: string, state: ThreadState][];
  threadGaps: Gap[];
  gaps: Gap[];
}

export function assessArchive(job: OfflineJob, survey: Survey, only?: string): Assessment {
  const { archive } = job;
  const { states } = survey.catalog;
  const names = [...new Set([...listedAccounts(archive), ...syncedAccounts(archive)])];
  const libraries = names.flatMap((account) => readIntactLibrary(archive, account) ?? []);
  const everyones = libraries.map((library) => ({ library, threads: assessAccount(library, survey) }));
  const accounts = everyones.filter(({ library }) => library.account === (only ?? library.account));

  const claimed = new Set(everyones.flatMap(({ threads }) => threads.map(({ state }) => state)));
  const unclaimed = [...states].filter(([, state]) => !claimed.has(state));
  const accountOf = only && unclaimed.length > 0 ? accountFinder(libraries, states) : undefined;
  const others = unclaimed.filter(([uuid]) => (accountOf?.(uuid) ?? only) === only);
  const listings = libraries.map(({ account, watermark }) => ({
    watermark: parseInstant(watermark),
    listedAt: listedAt(archive, account, readSyncRecord(archive, account)),
  }));

  const threadGaps = [
    ...accounts.flatMap(({ library, threads }) => gapsOfAccount(survey, library.account, threads)),
    ...others.flatMap(([uuid, state]) => gapsOfUnlisted(survey, listings, uuid, state)),
    ...survey.strays.flatMap(gapsOfStray),
  ];
  const isShown = (account: string) => account === (only ?? account);
  const reason = 'it has never been listed, so it is not known which threads it has';
  const unlisted = neverListed(job, names, unclaimed)
    .filter(isShown)
    .map((account) => gap({ kind: 'sync', account, reason }));
  const libraryOf = (account: string) => libraries.find((library) => library.account === account);
  const rest = names.filter(isShown).flatMap((name) => gapsBeyondThreads(job, name, libraryOf(name)));
  return { accounts, others, threadGaps, gaps: aimRemedies(job, [...unlisted, ...rest, ...threadGaps]) };
}

/** The same after a survey that read every folder: it reads the files of the accounts' other parts too. */
export async function assessThoroughly(job: OfflineJob, survey: Survey, only?: string): Promise<Assessment> {
  const assessment = assessArchive(job, survey, only);
  const { findPartDamage } = await import('./part-damage.ts');
  const libraries = assessment.accounts.map(({ library }) => library);
  const damage = aimRemedies(job, await findPartDamage(job, libraries));
  return { ...assessment, gaps: [...assessment.gaps, ...damage] };
}

/** A plain `sync` does one account, so among several it would never close the gaps of the others. */
function aimRemedies(job: OfflineJob, gaps: Gap[]): Gap[] {
  if (gaps.length === 0) return gaps;
  const configured = job.configuredAccounts().map((account) => safeName(account, '_'));
  if (new Set([...configured, ...listedAccounts(job.archive)]).size < 2) return gaps;
  return gaps.map((each) =>
    each.account && each.remedy ? { ...each, remedy: aimedAt(each.account, each.remedy) } : each,
  );
}

/** The accounts that have fetched single threads or are set up for this archive, and that it has no record of. */
function neverListed(job: OfflineJob, known: string[], unclaimed: Assessment['others']): string[] {
  const fetchers = unclaimed.flatMap(([, { copy, account }]) => copy?.via ?? account ?? []);
  const configured = job.configuredAccounts().filter((account) => !isSignedOut(job, account));
  return [...new Set([...fetchers, ...configured])].filter(
    (account) => !known.includes(safeName(account, '_')),
  );
}

/** An account whose threads need no fetch and no mending. It is cached, so that the next run need not plan. */
export interface Settled {
  /** How many of the library's threads are archived and current. */
  threads: number;
  gaps: Gap[];
}

/** For the end of a run. `settled` is what the run began with, if it found nothing to do. */
export async function gapsAfterRun(
  job: OfflineJob,
  library: Library,
  settled: Settled | undefined,
): Promise<Gap[]> {
  const { account } = library;
  if (settled) return aimRemedies(job, [...gapsBeyondThreads(job, account, library), ...settled.gaps]);
  let gaps: Gap[] = [];
  await cacheConclusion<Settled>(job.archive, account, async () => {
    const survey = await surveyArchive(job);
    const { accounts, threadGaps, gaps: all } = assessArchive(job, survey, account);
    gaps = all;
    const threads = accounts[0]?.threads ?? [];
    const isIdle = threads.every(({ action }) => ['done', 'expired', 'deleted'].includes(action));
    const isWhole = [...survey.reports.values()].flat().every(({ needsRenewal }) => !needsRenewal);
    if (!isIdle || !isWhole || threadGaps.some(({ final }) => !final)) return undefined;
    return {
      threads: threads.filter(({ listed, action }) => listed && action === 'done').length,
      gaps: threadGaps,
    };
  });
  return gaps;
}

/** Whether no run can close these gaps until the user has signed in, or has answered a challenge. */
export function onlyUserCanGoOn(job: OfflineJob, gaps: Gap[]): boolean {
  const accounts = new Set(gaps.flatMap(({ final, account }) => (final ? [] : (account ?? []))));
  return [...accounts].some(
    (account) => readSyncRecord(job.archive, account).last_run?.needs_user || isSignedOut(job, account),
  );
}

function isSignedOut({ archive, targetState }: OfflineJob, account: string): boolean {
  const leftAt = signedOutAt(targetState(), account);
  return (
    leftAt !== undefined && leftAt >= (parseInstant(lastFinishedAt(readSyncRecord(archive, account))) ?? 0)
  );
}

function gapsBeyondThreads(job: OfflineJob, account: string, library: Library | undefined): Gap[] {
  const { archive } = job;
  const record = readSyncRecord(archive, account);
  const reason = `${libraryPath(archive, account)} is missing or damaged, so it is not known which threads there are`;
  return [
    ...accountGaps(archive, account, record, { isSignedOut: isSignedOut(job, account) }),
    ...(library ? oddRowGaps(library) : [gap({ kind: 'account-part', account, name: 'library', reason })]),
    ...spaceGaps(archive, account, record, library),
    ...partGaps(archive, account, record, library),
  ];
}
