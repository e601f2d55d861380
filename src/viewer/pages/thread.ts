import { html } from 'hono/html';
import type { ShownThread } from '../../archive/folder/confined-folder.ts';
import { CONVERSATION } from '../../archive/layout.ts';
import type { Html } from '../../render/html/markup.ts';
import { type ThreadLinks, threadHtml, threadTitle } from '../../render/html/thread.ts';
import type { Phrase } from '../../search/phrase.ts';
import type { Links } from '../links.ts';
import { layout } from './layout.ts';

/** `marks` are the words to mark, when a search led here. */
export function threadPage(links: Links, input: ShownThread, marks: Phrase[][]): Html {
  const { thread } = input;
  const threadLinks: ThreadLinks = {
    file: (path) => links.file(thread.uuid, path),
    mode: (mode) => links.to('/', { mode }),
    markdown: links.file(thread.uuid, CONVERSATION),
  };
  const main = threadHtml(input, threadLinks, [
    html`<template data-later="${links.file(thread.uuid, 'related')}"></template>`,
    marks.length > 0 && html`<template id="marks" data-phrases="${JSON.stringify(marks)}"></template>`,
  ]);
  return layout(links, { title: threadTitle(input.title), hasMaths: true }, main);
}
