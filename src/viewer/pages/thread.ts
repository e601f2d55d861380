import type { ShownThread } from '../../archive/folder/confined-folder.ts';
import { CONVERSATION } from '../../archive/layout.ts';
import type { Html } from '../../render/html/markup.ts';
import { type ThreadLinks, threadHtml, threadTitle } from '../../render/html/thread.ts';
import type { Links } from '../links.ts';
import { layout } from './layout.ts';

export function threadPage(links: Links, input: ShownThread): Html {
  const { thread } = input;
  const threadLinks: ThreadLinks = {
    file: (path) => links.file(thread.uuid, path),
    mode: (mode) => links.to('/', { mode }),
    markdown: links.file(thread.uuid, CONVERSATION),
  };
  const main = threadHtml(input, threadLinks);
  return layout(links, { title: threadTitle(input.title), hasMaths: true }, main);
}
