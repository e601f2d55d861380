import { html } from 'hono/html';
import type { ThreadState } from '../../archive/state/thread-state.ts';
import { type Content, type Html, notice } from '../../render/html/markup.ts';
import { originalLink, threadTitle } from '../../render/html/thread.ts';
import type { ThreadSummary } from '../../search/model.ts';
import type { Links } from '../links.ts';
import { layout } from './layout.ts';

/** A thread of which the archive has only the library's row. */
export function unfetchedPage(links: Links, thread: ThreadSummary, state: ThreadState | undefined): Html {
  const title = threadTitle(thread.title);
  const main = html`<main id="main" class="thread">
    <header class="thread-head">
      <h1 dir="auto">${title}</h1>
      <div class="actions">${originalLink(thread.url)}</div>
    </header>
    ${notice(reason(state))}
    <div class="prose"><p>${thread.preview}</p></div>
  </main>`;
  return layout(links, { title }, main);
}

function reason(state: ThreadState | undefined): Content {
  switch (state?.status) {
    case 'expired':
      return 'This thread expired on Perplexity before it could be fetched. Only its listing is left.';
    case 'deleted':
      return 'This thread was deleted on Perplexity before it could be fetched. Only its listing is left.';
    case 'error':
      return `This thread could not be fetched, and a later sync will try again. The cause: ${state.error}`;
    default:
      return html`This thread is listed but not fetched yet. Run <code>pplx-export sync</code> to get it.`;
  }
}
