/** What `pplx-export status` says, as a page and as one line for the library. */
import { html } from 'hono/html';
import { count, formatAmount } from '../../base/text.ts';
import type { Trouble } from '../../jobs/status.ts';
import type { AccountHealth, Health } from '../health.ts';
import { type Content, facts, type Html, list, moment, notice } from '../html.ts';
import type { Links } from '../links.ts';
import { layout } from './layout.ts';
import { emptyArchive } from './results.ts';
import { threadTitle } from './thread.ts';

export function healthSummary({ accounts, totals }: Health): Html {
  const sum = (amount: (account: AccountHealth) => number) =>
    accounts.reduce((total, account) => total + amount(account), 0);
  const waiting = sum(({ actions }) => actions.new + actions.updated);
  const failing = Math.max(
    totals.error,
    sum(({ troubles }) => troubles.length),
  );
  const concerns = [
    waiting > 0 && `${formatAmount(waiting)} to fetch`,
    failing > 0 && `${formatAmount(failing)} failing`,
    accounts.some(({ lastSync }) => lastSync?.result === 'failed') && 'the last sync failed',
  ].filter(Boolean);
  return html`<i class="light ${concerns.length > 0 && 'caution'}"></i>${facts([
    `${formatAmount(totals.ok)} archived`,
    ...concerns,
    totals.expired > 0 && `${formatAmount(totals.expired)} expired`,
  ])}`;
}

export function healthPage(links: Links, root: string, { accounts, unlisted, warnings }: Health): Html {
  const others = html`<section>
    <h2>In no listing</h2>
    <p>${count(unlisted, 'thread')}: imported, exported singly, or gone from the library.</p>
  </section>`;
  const main = html`<main id="main" class="health">
    <h1>Archive health</h1>
    <p class="path"><code>${root}</code></p>
    ${warnings.map(notice)}
    ${accounts.length + unlisted === 0 && emptyArchive()}
    ${accounts.map((account) => accountSection(links, account))}${unlisted > 0 && others}
  </main>`;
  return layout(links, { title: 'Archive health' }, main);
}

function accountSection(links: Links, status: AccountHealth): Html {
  const { account, listedAt, listed, actions, troubles, lastSync } = status;
  const waiting = actions.new + actions.updated;
  const figures = {
    'Up to date': actions.done,
    'To fetch': waiting,
    Failing: troubles.length,
    Expired: actions.expired,
    Deleted: actions.deleted,
  };
  const tiles = Object.entries(figures).map(
    ([label, amount]) =>
      html`<div class="${amount === 0 && 'none'}"><dt>${label}</dt><dd>${formatAmount(amount)}</dd></div>`,
  );
  const failures = troubles.map((each) => trouble(links, each));
  return html`<section>
    <h2>${account}</h2>
    ${facts([count(listed, 'thread'), html`listed ${moment(listedAt)}`])}
    <progress value="${listed - waiting - actions.resting}" max="${listed}" aria-label="Settled"></progress>
    <dl class="figures">${tiles}</dl>
    ${lastSync?.result === 'failed' && notice(`The last sync failed: ${lastSync.error ?? 'no cause was recorded'}`)}
    ${waiting > 0 && html`<p>Run <code>pplx-export sync</code> to fetch what is new or changed.</p>`}
    ${list('troubles', failures)}
  </section>`;
}

function trouble(links: Links, { uuid, title, error, retryAt }: Trouble): Content {
  const when = retryAt <= Date.now() ? 'by the next sync' : html`after ${moment(retryAt)}`;
  return html`<a href="${links.thread(uuid)}">${threadTitle(title)}</a>${facts([error, html`tried again ${when}`])}`;
}
