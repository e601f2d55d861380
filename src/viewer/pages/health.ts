/** What `pplx-export status --check` says, as a page and as one line for the library. */
import { html } from 'hono/html';
import { count, formatAmount } from '../../base/text.ts';
import type { AccountHealth } from '../../core/health.ts';
import type { PastRun } from '../../jobs/report/account-gaps.ts';
import type { Gap } from '../../jobs/report/gap.ts';
import { isOpenGap } from '../../jobs/report/gap.ts';
import { type GapGroup, gapVerdict, groupGaps } from '../../jobs/report/wording.ts';
import { type Content, day, facts, fold, type Html, list, moment, notice } from '../../render/html/markup.ts';
import { threadTitle } from '../../render/html/thread.ts';
import type { Links } from '../links.ts';
import { layout, live, withCode } from './layout.ts';
import { emptyArchive } from './results.ts';
import type { Overview } from './standing.ts';
import { gapsDuring } from './standing.ts';
import { liveSyncPanel } from './sync.ts';

const GAPS_NAMED = 50;

const isOpen = ({ final }: Gap) => !final;
const light = (isCaution: boolean) => html`<i class="light ${isCaution && 'caution'}"></i>`;

export function healthSummary({ health }: Overview): Html {
  if (!health || health.isOutdated) return facts(['Checking the archive…']);
  if (health.failure) return html`${light(true)}${facts(['The archive could not be checked'])}`;
  const { accounts, totals, archived, problems } = health;
  const sum = (amount: (account: AccountHealth) => number) =>
    accounts.reduce((total, account) => total + amount(account), 0);
  const waiting = sum(({ actions }) => actions.new + actions.updated);
  const failing = Math.max(
    totals.error,
    sum(({ troubles }) => troubles.length),
  );
  const open = problems.filter(isOpenGap).length;
  const concerns = [
    waiting > 0 && `${formatAmount(waiting)} to fetch`,
    failing > 0 && `${formatAmount(failing)} failing`,
    accounts.some(({ lastSync }) => lastSync?.result === 'failed') && 'the last sync failed',
  ].filter(Boolean);
  // A new version makes the script renew the list too, even if the words stay the same.
  return html`<template data-version="${health.version}"></template>${light(concerns.length + open > 0)}${facts(
    [
      `${formatAmount(archived)} archived`,
      ...concerns,
      totals.expired > 0 && `${formatAmount(totals.expired)} expired`,
      open > 0 && `not complete: ${count(open, 'gap')}`,
    ],
  )}`;
}

export function healthPage(links: Links, root: string, now: Overview): Html {
  const main = html`<main id="main" class="health">
    <header class="page-head">
      <div><h1>Archive health</h1><p class="path"><code>${root}</code></p></div>
      ${liveSyncPanel(links, now.sync)}
    </header>
    ${live('report', links.to('/health/report'), healthReport(links, now))}
  </main>`;
  return layout(links, { title: 'Archive health' }, main);
}

export function healthReport(links: Links, { health, sync, checkedAt, isChecking }: Overview): Html {
  if (!health) return html`<p class="verdict">Checking the archive…</p>`;
  if (health.failure) return html`${notice(withCode(`The archive could not be checked: ${health.failure}`))}`;
  const { accounts, unlisted, warnings, conflictCopies } = health;
  const gaps = gapsDuring(sync, health.problems);
  if (accounts.length + unlisted + gaps.length === 0) return emptyArchive();
  const check = checkedAt
    ? html`Every file was last read ${moment(checkedAt)}.`
    : 'Only changed files were read.';
  const others = html`<section>
    <h2>In no listing</h2>
    <p>${count(unlisted, 'thread')}: imported, exported singly, or gone from the library.</p>
  </section>`;
  return html`<div class="verdict">
      <p>${light(gaps.some(isOpen))}${withCode(gapVerdict(gaps, { asOf: health.asOf }))}</p>
      ${facts([isChecking ? 'Still reading every file, which may show more…' : check])}
    </div>
    ${warnings.map((text) => notice(withCode(text)))}
    ${conflictCopies.map((path) => notice(html`<code>${path}</code> is a synced drive's conflict copy, and is passed over.`))}
    ${accounts.map((account) => accountSection(account, gaps))}${unlisted > 0 && others}
    ${groupGaps(gaps).map((group) => gapSection(links, group))}`;
}

function accountSection(status: AccountHealth, gaps: Gap[]): Html {
  const { account, listedAt, listed, actions, troubles, runs, fullSync } = status;
  const figures = {
    Archived: status.archived,
    'To fetch': actions.new + actions.updated,
    Failing: troubles.length,
    Expired: actions.expired,
    Deleted: actions.deleted,
  };
  const tiles = Object.entries(figures).map(
    ([label, amount]) =>
      html`<div class="${amount === 0 && 'none'}"><dt>${label}</dt><dd>${formatAmount(amount)}</dd></div>`,
  );
  const [last, ...earlier] = runs;
  const hasGaps = gaps.some((gap) => gap.account === account && isOpen(gap));
  const before = fold(
    'runs',
    count(earlier.length, 'earlier run'),
    earlier.map((run) => html`<p>${runText(run)}</p>`),
  );
  const nextFullSync = fullSync.isDue ? 'due now' : html`the next is due on ${day(fullSync.dueAt)}`;
  const history = {
    Listed: facts([moment(listedAt), count(listed, 'thread')]),
    'Last sync': last ? [runText(last, hasGaps), earlier.length > 0 && before] : facts(['none yet']),
    'Full sweep': facts([moment(fullSync.lastAt) ?? 'none yet', nextFullSync]),
    Kept:
      status.goneButKept > 0 &&
      facts([`${count(status.goneButKept, 'thread')} that Perplexity no longer has`]),
  };
  return html`<section>
    <h2>${account}</h2>
    <dl class="figures">${tiles}</dl>
    <dl class="history">${Object.entries(history).map(([label, text]) => text && html`<dt>${label}</dt><dd>${text}</dd>`)}</dl>
  </section>`;
}

function runText({ at, result, error, counts, scheduled }: PastRun, hasGaps = false): Html {
  if (result === 'running') return facts([html`running since ${moment(at)}`]);
  const failure = html`<span class="caution">failed: ${withCode(error ?? 'no cause was recorded')}</span>`;
  const verdicts = {
    ok: hasGaps ? 'finished, but see the gaps below' : 'finished',
    interrupted: 'stopped',
    failed: failure,
  };
  const amount = (label: 'new' | 'updated') =>
    Boolean(counts?.[label]) && `${formatAmount(counts?.[label] ?? 0)} ${label}`;
  return facts([moment(at), verdicts[result], amount('new'), amount('updated'), scheduled && 'scheduled']);
}

function gapSection(links: Links, { heading, remedy, final, gaps }: GapGroup): Html {
  const rest = gaps.length - GAPS_NAMED;
  return html`<section class="gaps">
    <h2>${final && 'Cannot be had: '}${heading}</h2>
    ${remedy && html`<p>${withCode(remedy)}</p>`}
    ${list(
      'troubles',
      gaps.slice(0, GAPS_NAMED).map((gap) => gapRow(links, gap)),
    )}
    ${rest > 0 && html`<p>And ${formatAmount(rest)} more, which <code>pplx-export status -v</code> names.</p>`}
  </section>`;
}

function gapRow(links: Links, { kind, account, uuid, title, name, reason }: Gap): Content {
  const label = title === null && !uuid ? account : threadTitle(title ?? '');
  const subject =
    uuid && kind !== 'space' ? html`<a href="${links.thread(uuid)}">${label}</a>` : html`<b>${label}</b>`;
  return [subject, facts([kind === 'file' && (name ?? ''), reason])];
}
