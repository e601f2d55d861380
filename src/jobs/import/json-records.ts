/** Cuts a long run of JSON into its objects as the bytes come, so that only one is in memory at a time. */
import { MAX_WHOLE_MEGABYTES, MEGABYTE, UnreadableFileError } from './input.ts';

const [QUOTE, BACKSLASH, OPEN_OBJECT, CLOSE_OBJECT, OPEN_LIST, CLOSE_LIST] = Buffer.from('"\\{}[]');
const BETWEEN_OBJECTS = new Set(Buffer.from(' \t\r\n,\ufeff'));

const CUT_SHORT = 'it is cut short: its JSON does not end';
export const NOT_JSON = 'it is not valid JSON';

/** The objects of a list, or of JSON Lines. With `listAt`, only those of the list that opens at that byte. */
export async function* jsonRecords(chunks: AsyncIterable<Buffer>, listAt?: number): AsyncGenerator<Buffer> {
  let toSkip = listAt ?? 0;
  let pieces: Buffer[] = [];
  let [openLists, depth, size] = [0, 0, 0];
  let [isInString, isEscaped] = [false, false];
  for await (const whole of chunks) {
    const chunk = whole.subarray(toSkip);
    toSkip = Math.max(0, toSkip - whole.length);
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at] ?? 0;
      if (isInString) {
        isInString = isEscaped || byte !== QUOTE;
        isEscaped = !isEscaped && byte === BACKSLASH;
      } else if (byte === OPEN_OBJECT) {
        if (depth++ === 0) start = at;
      } else if (depth === 0) {
        if (byte === OPEN_LIST) openLists++;
        else if (byte === CLOSE_LIST) openLists--;
        else if (!BETWEEN_OBJECTS.has(byte)) throw new UnreadableFileError(NOT_JSON);
        if (listAt !== undefined && openLists === 0) return;
      } else if (byte === QUOTE) {
        isInString = true;
      } else if (byte === CLOSE_OBJECT && --depth === 0) {
        yield Buffer.concat([...pieces, chunk.subarray(start, at + 1)]);
        [pieces, size] = [[], 0];
      }
    }
    if (depth === 0) continue;
    pieces.push(chunk.subarray(start));
    size += chunk.length - start;
    if (size > MAX_WHOLE_MEGABYTES * MEGABYTE)
      throw new UnreadableFileError(`one item in it is over ${MAX_WHOLE_MEGABYTES} MB`);
  }
  if (depth > 0 || openLists > 0) throw new UnreadableFileError(CUT_SHORT);
}
