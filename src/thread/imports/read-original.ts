/** One thread's export as a `Thread`, whatever its format. It goes by content, and never throws. */
import { isObject, tryParseJson } from '../../base/json.ts';
import { type PartialImport, toPartialImport } from './draft.ts';
import { readJsonFormat } from './json-formats.ts';
import { readSaveMyChatbot, readSimwaiMarkdown } from './other-markdown.ts';
import { readPerplexityMarkdown } from './perplexity-markdown.ts';
import { readSavedStream } from './saved-stream.ts';

/** As note-taking programs add it. It opens with a key, and a turn that was cut out with its rule does not. */
const FRONT_MATTER =
  /^---[ \t]*\n(?=\s*(?:#.*\n)*(?:[^\s#][^\n:]{0,60}:\s|---))(?:[\s\S]*?\n)??(?:---|\.\.\.)[ \t]*\n\s*/;

/** Undefined for a text that is of no known format. */
export function readOriginal(original: string): PartialImport | undefined {
  const text = original.replace(/\r\n?/g, '\n').trimStart();
  const json = tryParseJson(text);
  if (isObject(json)) {
    const draft = readJsonFormat(json);
    return draft && toPartialImport(draft);
  }
  const stream = readSavedStream(text);
  if (stream || json !== undefined) return stream;
  const markdown = text.replace(FRONT_MATTER, '');
  const draft =
    readSaveMyChatbot(markdown) ?? readSimwaiMarkdown(markdown) ?? readPerplexityMarkdown(markdown);
  return draft && toPartialImport(draft);
}
