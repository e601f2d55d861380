/** A thread as the readable files of its folder. */
import { count } from '../base/text.ts';
import type { Source } from '../thread/model.ts';
import { withoutSignatures } from '../thread/signatures.ts';
import { renderConversation } from './conversation.ts';
import { paragraphs } from './escape.ts';
import type { RenderInput } from './input.ts';
import { Page, Shared } from './page.ts';
import { renderReportFile } from './report.ts';
import { renderTurnFile, turnPath } from './turn.ts';

/** Each file's content by its path within the thread's folder. */
export function renderThread(input: RenderInput): Map<string, string> {
  const { turns, sources } = input.thread;
  const shared = new Shared(input);
  const page = new Page(shared, '');
  const turnPage = new Page(shared, '../');
  const files = new Map<string, string>();
  // A signed link can turn up anywhere: in a tool's output, a snippet or a question.
  const add = (path: string, content: string) => files.set(path, withoutSignatures(content));

  add('conversation.md', `${renderConversation(input, page)}\n`);
  for (const turn of turns) add(turnPath(turn.number), `${renderTurnFile(turn, turns.length, turnPage)}\n`);
  add('sources.md', `${renderSourcesFile(sources, page)}\n`);
  add('sources.json', renderSourcesJson(sources));
  const report = renderReportFile(turns, page, input.files);
  if (report) add('report.md', `${report}\n`);
  return files;
}

function renderSourcesFile(sources: Source[], page: Page): string {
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
