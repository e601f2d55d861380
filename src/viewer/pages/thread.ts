import { html } from 'hono/html';
import type { ShownThread } from '../../archive/folder/confined-folder.ts';
import { CONVERSATION } from '../../archive/layout.ts';
import { count, oneLine } from '../../base/text.ts';
import { MODE_LABELS, spaceLabel } from '../../render/labels.ts';
import { ANSWER_LEVEL } from '../../render/turn.ts';
import { unplacedFiles } from '../../thread/files/unplaced-files.ts';
import { isWebUrl } from '../../thread/files/urls.ts';
import type { Turn } from '../../thread/model.ts';
import { type Content, day, facts, fold, type Html, notice } from '../html.ts';
import { type Links, turnId } from '../links.ts';
import { supersededTurn, turnSection, turnTitle } from '../thread/turn.ts';
import { ThreadView } from '../thread/view.ts';
import { subAgent } from '../thread/work.ts';
import { layout } from './layout.ts';

const LONGEST_TITLE = 140;
const FEWEST_OUTLINED_TURNS = 3;
/** Beyond this, the browser lays out only the turns that are in view. */
const MOST_EAGER_TURNS = 30;

export function threadTitle(title: string): string {
  return oneLine(title, LONGEST_TITLE) || 'Untitled';
}

export function threadPage(links: Links, input: ShownThread): Html {
  const { turns } = input.thread;
  const view = new ThreadView(input, links);
  const title = threadTitle(input.title);
  const earlier = (turn: Turn) => input.superseded.filter(({ replacedBy }) => replacedBy === turn.number);
  const page = html`<main id="main" class="thread ${turns.length > MOST_EAGER_TURNS && 'lengthy'}">
    ${header(links, input, title)}
    ${turns.length >= FEWEST_OUTLINED_TURNS && outline(turns)}
    ${turns.map((turn) => turnSection(view, turn, earlier(turn), title))}
    ${appendices(view, input)}
  </main>`;
  return layout(links, { title, hasMaths: true }, page);
}

function header(links: Links, { thread, space, url, record, gone }: ShownThread, title: string): Html {
  const isGone = Boolean(gone || record.remote_deleted || record.remote_expired);
  return html`<header class="thread-head">
    ${facts([
      html`<a class="mode" href="${links.to('/', { mode: thread.mode })}">${MODE_LABELS[thread.mode]}</a>`,
      space && spaceLabel(space),
      day(thread.updatedAt),
      count(thread.turns.length, 'turn'),
      thread.sources.length > 0 && count(thread.sources.length, 'source'),
    ])}
    <h1 dir="auto">${title}</h1>
    <div class="actions">
      ${isGone ? html`<span>No longer on Perplexity</span>` : originalLink(url)}
      <a href="${links.file(thread.uuid, CONVERSATION)}" target="_blank">Markdown</a>
      <button type="button" data-action="expand">Expand all</button>
      <button type="button" data-action="print">Print</button>
    </div>
    ${notice(thread.statusSummary)}
  </header>`;
}

export function originalLink(url: string): Content {
  return isWebUrl(url) && html`<a href="${url}" target="_blank">Open in Perplexity</a>`;
}

function outline(turns: Turn[]): Html {
  const entries = turns.map(
    (turn) => html`<li><a href="#${turnId(turn.number)}"><span>${oneLine(turnTitle(turn))}</span></a></li>`,
  );
  return html`<nav class="outline" aria-label="Turns">
    <details class="fold"><summary>In this thread</summary><ol>${entries}</ol></details>
  </nav>`;
}

function appendices(view: ThreadView, { thread, superseded, recovered }: ShownThread): Content {
  const otherFiles = unplacedFiles(thread, superseded);
  const homeless = superseded.filter(({ replacedBy }) => replacedBy === undefined);
  const removed = homeless.filter(({ turn }) => turn.number > 0);
  const unplaced = homeless.filter(({ turn }) => turn.number === 0);
  const sections = {
    'Background work': thread.unplacedRuns.map((run) => subAgent(view, run)),
    'Other files': otherFiles.length > 0 ? [view.fileList(otherFiles)] : [],
    'Removed turns': removed.map((each) => supersededTurn(view, each)),
    'From earlier exports': [
      ...unplaced.map((each) => supersededTurn(view, each)),
      ...(recovered ? [recoveredText(view, recovered)] : []),
    ],
  };
  return Object.entries(sections).map(
    ([title, parts]) =>
      parts.length > 0 && html`<section class="appendix"><h2 class="label">${title}</h2>${parts}</section>`,
  );
}

function recoveredText(view: ThreadView, markdown: string): Html {
  const summary = facts([html`<b>Recovered text</b>`, 'its raw reply was lost']);
  return fold('superseded', summary, view.prose(view.page.markdown(markdown, [], ANSWER_LEVEL)));
}
