import { html } from 'hono/html';
import type { ThreadSummary } from '../../search/model.ts';
import { type Html, notice } from '../html.ts';
import type { Links } from '../links.ts';
import { layout } from './layout.ts';
import { originalLink, threadTitle } from './thread.ts';

/** A thread of which the archive has only the library's row. */
export function unfetchedPage(links: Links, thread: ThreadSummary): Html {
  const title = threadTitle(thread.title);
  const main = html`<main id="main" class="thread">
    <header class="thread-head">
      <h1 dir="auto">${title}</h1>
      <div class="actions">${originalLink(thread.url)}</div>
    </header>
    ${notice(html`This thread is listed but not fetched yet. Run <code>pplx-export sync</code>, or see the
      <a href="${links.to('/health')}">archive’s health</a> if you have.`)}
    <div class="prose"><p>${thread.preview}</p></div>
  </main>`;
  return layout(links, { title }, main);
}
