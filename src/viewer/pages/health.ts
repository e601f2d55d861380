/** What `pplx-export status` says, as a page and as one line for the library. */
import { html } from 'hono/html';
import { count, formatAmount } from '../../base/text.ts';
import type { Gap } from '../../jobs/gaps/gap.ts';
import { type GapGroup, gapVerdict, groupGaps } from '../../jobs/gaps/wording.ts';
import { type Content, facts, type Html, list, moment, notice } from '../../render/html/markup.ts';
import { threadTitle } from '../../render/html/thread.ts';
import type { AccountHealth, Health } from '../health.ts';
import type { Links } from '../links.ts';
import { layout } from './layout.ts';
import { emptyArchive } from './results.ts';

const GAPS_NAMED = 50;

export function healthSummary({ accounts, totals, archived, gaps }: Health): Html {
  const sum = (amount: (account: AccountHealth) => number) =>
    accounts.reduce((total, account) => total + amount(account), 0);
  const waiting = sum(({ actions }) => actions.new + actions.updated);
  const failing = Math.max(
    totals.error,
    sum(({ troubles }) => troubles.length),
  );
  const open = gaps.filter(({ final }) => !final).length;
  const concerns = [
    waiting > 0 && `${formatAmount(waiting)} to fetch`,
    failing > 0 && `${formatAmount(failing)} failing`,
    accounts.some(({ lastSync }) => lastSync?.result === 'failed') && 'the last sync failed',
  ].filter(Boolean);
  return html`<i class="light ${concerns.length + open > 0 && 'caution'}"></i>${facts([
    `${formatAmount(archived)} archived`,
    ...concerns,
    totals.expired > 0 && `${formatAmount(totals.expired)} expired`,
    open > 0 && `not complete: ${count(open, 'gap')}`,
  ])}`;
}

export function healthPage(links: Links, root: string, { accounts, unlisted, gaps, warnings }: Health): Html {
  const others = html`<section>
    <h2>In no listing</h2>
    <p>${count(unlisted, 'thread')}: imported, exported singly, or gone from the library.</p>
  </section>`;
  const main = html`<main id="main" class="health">
    <h1>Archive health</h1>
    <p class="path"><code>${root}</code></p>
    ${warnings.map(notice)}
    ${accounts.length + unlisted + gaps.length === 0 ? emptyArchive() : html`<p>${gapVerdict(gaps)}</p>`}
    ${accounts.map((account) => accountSection(account))}${unlisted > 0 && others}
    ${groupGaps(gaps).map((group) => gapSection(links, group))}
  </main>`;
  return layout(links, { title: 'Archive health' }, main);
}

function accountSection(status: AccountHealth): Html {
  const { account, listedAt, listed, actions, troubles, lastSync } = status;
  const waiting = actions.new + actions.updated;
  const figures = {
    Archived: status.archived,
    'To fetch': waiting,
    Failing: troubles.length,
    Expired: actions.expired,
    Deleted: actions.deleted,
  };
  const tiles = Object.entries(figures).map(
    ([label, amount]) =>
      html`<div class="${amount === 0 && 'none'}"><dt>${label}</dt><dd>${formatAmount(amount)}</dd></div>`,
  );
  return html`<section>
    <h2>${account}</h2>
    ${facts([count(listed, 'thread'), html`listed ${moment(listedAt)}`])}
    <progress value="${listed - waiting - actions.resting}" max="${listed}" aria-label="Settled"></progress>
    <dl class="figures">${tiles}</dl>
    ${lastSync?.result === 'failed' && notice(`The last sync failed: ${lastSync.error ?? 'no cause was recorded'}`)}
  </section>`;
}

function gapSection(links: Links, { heading, remedy, final, gaps }: GapGroup): Html {
  const rest = gaps.length - GAPS_NAMED;
  const advice = remedy?.split('`').map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));
  return html`<section>
    <h2>${final && 'Cannot be had: '}${heading}</h2>
    ${advice && html`<p>${advice}</p>`}
    ${list(
      'troubles',
      gaps.slice(0, GAPS_NAMED).map((gap) => gapRow(links, gap)),
    )}
    ${rest > 0 && html`<p>And ${formatAmount(rest)} more, which <code>pplx-export status -v</code> names.</p>`}
  </section>`;
}

function gapRow(links: Links, { kind, account, uuid, title, name, reason }: Gap): Content {
  const label = title === null ? account : threadTitle(title);
  const subject =
    uuid && kind !== 'space' ? html`<a href="${links.thread(uuid)}">${label}</a>` : html`<b>${label}</b>`;
  return [subject, facts([kind === 'file' && (name ?? ''), reason])];
}
