/** The frame around every page. */
import { html } from 'hono/html';
import { type Content, emptyState, type Html } from '../../render/html/markup.ts';
import type { Links } from '../links.ts';

interface PageOptions {
  title: string;
  hasMaths?: boolean;
  /** The page has a search box of its own. */
  hasSearch?: boolean;
}

const SHORTCUTS = {
  '/': 'Search',
  j: 'Next thread or turn',
  k: 'Previous thread or turn',
  l: 'Library',
  e: 'Expand or collapse everything',
  t: 'Light or dark',
  '?': 'This list',
};

/** Without `links`, the page is for a visitor who lacks the token, and holds none. */
export function layout(links: Links | undefined, options: PageOptions, main: Content): Html {
  return html`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${options.title} · pplx-export</title>
  <link rel="icon" href="/assets/icon.svg">
  ${options.hasMaths && html`<link rel="stylesheet" href="/assets/katex.min.css">`}
  <link rel="stylesheet" href="/assets/reader.css">
  <script src="/assets/reader.js"></script>
</head>
<body>${links && [topBar(links, options), shortcuts()]}${main}</body>
</html>`;
}

export function messagePage(links: Links | undefined, title: string, explanation: Content): Html {
  const back = links && html`<a class="button" href="${links.to('/')}">Back to the library</a>`;
  const main = html`<main id="main" class="message">${emptyState(title, explanation)}${back}</main>`;
  return layout(links, { title }, main);
}

export function searchField(links: Links, query: string, placeholder: string): Html {
  return html`<input id="query" type="search" name="q" value="${query}" placeholder="${placeholder}"
      aria-label="Search the archive" autocomplete="off" spellcheck="false">
    <input type="hidden" name="token" value="${links.token}">`;
}

function topBar(links: Links, { hasSearch }: PageOptions): Html {
  return html`<a class="skip" href="#main">Skip to the content</a>
  <header class="bar">
    <a id="library" href="${links.to('/')}"><img src="/assets/icon.svg" alt="">Library</a>
    ${!hasSearch && html`<form class="search" role="search" action="/">${searchField(links, '', 'Search')}</form>`}
    <button type="button" data-action="theme" aria-label="Switch between light and dark"><i></i></button>
    <button type="button" popovertarget="shortcuts" aria-label="Keyboard shortcuts">?</button>
  </header>`;
}

function shortcuts(): Html {
  const rows = Object.entries(SHORTCUTS).map(
    ([key, what]) => html`<dt><kbd>${key}</kbd></dt><dd>${what}</dd>`,
  );
  return html`<div id="shortcuts" popover><p class="label">Keyboard</p><dl>${rows}</dl></div>`;
}
