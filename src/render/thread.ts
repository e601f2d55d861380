/** A thread as the readable files of its folder. */
import { count } from '../base/text.ts';
import type { Source } from '../thread/model.ts';
import { renderConversation } from './conversation.ts';
import { paragraphs } from './escape.ts';
import type { RenderInput } from './input.ts';
import { MarkdownPage, RenderCache } from './page.ts';
import { renderReportFile } from './report.ts';
import { renderTurnFile, turnPath } from './turn.ts';

/** Each file's content by its path within the thread's folder. */
export function renderThread(input: RenderInput): Map<string, string> {
  const { turns, sources } = input.thread;
  const cache = new RenderCache(input);
  const page = new MarkdownPage(cache, '');
  const turnPage = new MarkdownPage(cache, '../');
  const files = new Map<string, string>();

  files.set('conversation.md', `${renderConversation(input, page)}\n`);
  for (const turn of turns)
    files.set(turnPath(turn.number), `${renderTurnFile(turn, turns.length, turnPage)}\n`);
  files.set('sources.md', `${renderSourcesFile(sources, page)}\n`);
  files.set('sources.json', renderSourcesJson(sources));
  const report = renderReportFile(turns, page, input.files);
  if (report) files.set('report.md', `${report}\n`);
  return files;
}

function renderSourcesFile(sources: Source[], page: MarkdownPage): string {
  return paragraphs([
    '# Sources',
    `[The conversation](conversation.md) cited or consulted ${count(sources.length, 'source')}.`,
    sources.length > 0 && 'The numbers in an answer refer to the list under that answer, not to this one.',
    page.numberedSources(sources),
  ]);
}

function renderSourcesJson(sources: Source[]): string {
  const records = sources.map(({ name, url, snippet, timestamp }) => ({
    name,
    url,
    snippet,
    timestamp: timestamp ?? null,
  }));
  return JSON.stringify({ count: records.length, sources: records }, null, 1);
}
