/** How a thread stands: a few words for its row, and the reason with the remedy for its page. */
import { html } from 'hono/html';
import type { Problem } from '../../archive/store/problem.ts';
import type { SyncState } from '../../core/background-sync.ts';
import type { Health } from '../../core/health.ts';
import type { Gap } from '../../jobs/report/gap.ts';
import { awaitsSync, gapsOf, remedyOf } from '../../jobs/report/gap.ts';
import { type Content, type Html, notice } from '../../render/html/markup.ts';
import { absenceOf } from '../../search/labels.ts';
import type { ThreadSummary } from '../../search/model.ts';
import type { Links } from '../links.ts';
import { live, withCode } from './layout.ts';

/** What is known of the archive at this moment. */
export interface Overview {
  /** Undefined until it has been read. */
  health: Health | undefined;
  sync: SyncState;
  checkedAt: number | undefined;
  isChecking: boolean;
}

const MARKS: Partial<Record<Gap['kind'], string>> = {
  failing: 'failing',
  behind: 'not up to date',
  damaged: 'damaged',
  'no-answer': 'answer missing',
  'second-reply': 'second reply missing',
  'lesser-copy': 'lesser copy',
  file: 'file not saved',
};
const GAPS_NAMED = 5;

export function rowMarks(thread: ThreadSummary, health: Health | undefined): Content {
  const gaps = gapsOf(health?.problemsByThread.get(thread.uuid) ?? []);
  const marks = new Set([absenceOf(thread), ...gaps.map(({ kind }) => MARKS[kind])]);
  return [...marks].map((mark) => mark && html`<span class="badge">${mark}</span> `);
}

export function liveNotices(links: Links, thread: ThreadSummary, now: Overview): Html {
  return live('notices', links.threadPart(thread.uuid, 'notices'), threadNotices(thread, now));
}

export function threadNotices(thread: ThreadSummary, { health, sync }: Overview): Html {
  const all = gapsDuring(sync, health?.problemsByThread.get(thread.uuid) ?? []);
  // The thread's header tells of a partial import, so that gap is worth a notice only for its remedy.
  const gaps = all.filter(({ kind, remedy }) => kind !== 'lesser-copy' || remedy);
  const lines = gaps.slice(0, GAPS_NAMED).map((gap) => {
    const { kind, name, reason } = gap;
    const heading =
      kind === 'file' ? `${name} is not saved` : capitalized(MARKS[kind] ?? 'not in the archive');
    return html`<span><b>${heading}:</b> ${reason}.</span>`;
  });
  const rest = gaps.length - lines.length;
  const remedies = new Set(gaps.map(({ remedy }) => remedy));
  const isUnexplained = !thread.folder && gaps.length === 0;
  return html`${[
    isUnexplained && notice(`This thread is listed, but ${absenceOf(thread)}.`),
    lines.length > 0 &&
      html`<p class="notice lines">${lines}${rest > 0 && html`<span>And ${rest} more.</span>`}${[
        ...remedies,
      ].map((remedy) => remedy && html`<span>${withCode(remedy)}</span>`)}</p>`,
  ]}`;
}

/** Nobody should be told to start a sync that is running. */
export function gapsDuring({ runs }: SyncState, problems: Problem[]): Gap[] {
  const isSyncing = ({ account }: Problem) => runs.some((run) => run.account === (account ?? run.account));
  return gapsOf(problems, (problem) =>
    awaitsSync(problem) && isSyncing(problem) ? 'A sync is running. Let it finish.' : remedyOf(problem),
  );
}

function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
