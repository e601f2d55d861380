/** One thread, by whatever a person calls it, as one Markdown text. */
import { ThreadFolder } from '../archive/folder/confined-folder.ts';
import { CONVERSATION, RECOVERED, REPORT } from '../archive/layout.ts';
import { withoutSeal } from '../archive/store/seal.ts';
import { describeError, PplxError, UsageError } from '../base/errors.ts';
import { oneLine } from '../base/text.ts';
import { parseArchiveReference } from '../perplexity/urls.ts';
import { renderThread } from '../render/thread.ts';
import { absenceOf } from './labels.ts';
import type { ThreadSummary } from './model.ts';
import type { SearchIndex } from './search-index.ts';

const UUID_START = /^[0-9a-f][0-9a-f-]*$/i;
const CANDIDATES_NAMED = 5;

/** `reference` is a UUID, the start of just one, or any URL of the thread. */
export function resolveThread(index: SearchIndex, reference: string): ThreadSummary {
  const text = reference.trim();
  const start = UUID_START.test(text) ? text.toLowerCase() : parseArchiveReference(text);
  const found = index.startingWith(start, CANDIDATES_NAMED);
  const [thread] = found;
  if (!thread) throw new PplxError(`The archive has no thread ${oneLine(start)}.`);
  if (found.length === 1) return thread;
  const candidates = found.map(({ uuid, title }) => `\n  ${uuid}  ${oneLine(title)}`).join('');
  throw new UsageError(`Several threads start with ${start}. Give more of the UUID:${candidates}`);
}

/** The conversation followed by its reports, or what the listing says of a thread that is not fetched. */
export function threadMarkdown(root: string, thread: ThreadSummary): string {
  const { folder, title, preview, uuid, gone } = thread;
  const advice = gone ? '' : ` \`pplx-export export ${uuid}\` fetches it.`;
  const note = `*Listed, but ${absenceOf(thread)}.${advice}*`;
  const parts =
    folder === undefined
      ? [`# ${oneLine(title, Number.POSITIVE_INFINITY)}`, note, preview]
      : readFiles(root, folder);
  return parts
    .map((text = '') => withoutSeal(text).trim())
    .filter(Boolean)
    .join('\n\n');
}

function readFiles(root: string, folder: string): (string | undefined)[] {
  try {
    const files = new ThreadFolder(root, folder);
    const [conversation, report] = [files.text(CONVERSATION), files.text(REPORT)];
    if (conversation !== undefined) return [conversation, report, files.text(RECOVERED)];
    const rendered = renderThread(files.read());
    return [rendered.get(CONVERSATION), report ?? rendered.get(REPORT)];
  } catch (error) {
    throw new PplxError(`Cannot read ${folder}: ${describeError(error)}.`);
  }
}
