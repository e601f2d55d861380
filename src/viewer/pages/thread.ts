import { html } from 'hono/html';
import type { ShownThread } from '../../archive/folder/confined-folder.ts';
import { CONVERSATION } from '../../archive/layout.ts';
import type { Html } from '../../render/html/markup.ts';
import { type ThreadLinks, threadHtml, threadTitle } from '../../render/html/thread.ts';
import type { ThreadSummary } from '../../search/model.ts';
import type { Phrase } from '../../search/phrase.ts';
import type { Links } from '../links.ts';
import { layout } from './layout.ts';
import { relatedList } from './results.ts';

/** What the index knows of a thread. */
interface Findings {
  related: ThreadSummary[];
  /** The words to mark, when a search led here. */
  marks: Phrase[][];
}

export function threadPage(links: Links, input: ShownThread, { related, marks }: Findings): Html {
  const { thread } = input;
  const threadLinks: ThreadLinks = {
    file: (path) => links.file(thread.uuid, path),
    mode: (mode) => links.to('/', { mode }),
    markdown: links.file(thread.uuid, CONVERSATION),
  };
  const main = threadHtml(input, threadLinks, [
    relatedList(links, related),
    marks.length > 0 && html`<template id="marks" data-phrases="${JSON.stringify(marks)}"></template>`,
  ]);
  return layout(links, { title: threadTitle(input.title), hasMaths: true }, main);
}
