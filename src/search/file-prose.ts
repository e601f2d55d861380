/** What a person would read in a saved file, without the markup and escapes of its format. */

/** One that is never closed runs to the end, which also keeps the time linear. */
const UNSEEN = /<!--[\s\S]*?(?:-->|$)|<(script|style)(?=[\s>])[^<>]*(?<!\/)>[\s\S]*?(?:<\/\1\s*>|$)/gi;
/** A word runs on through these. */
const INLINE_TAG = /<\/?(?:a|abbr|b|code|em|font|i|mark|s|small|span|strong|u|wbr)(?=[\s/>])[^<>]*>/gi;
/** Styles often set such neighbours apart. */
const NEIGHBOURS = /<\/[a-z]+>(?=<[a-z])/gi;
const TAG = /<(?:\/?[a-z]|[!?])[^<>]*>/gi;
const JSON_ESCAPE = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g;

export async function proseOf(name: string, text: string): Promise<string> {
  // Escape by escape, because the file may be cut short.
  if (/\.(?:jsonl?|ndjson|geojson|ipynb)$/i.test(name))
    return text.replace(JSON_ESCAPE, (escaped) => JSON.parse(`"${escaped}"`));
  if (!/\.(?:x?html?|svg)$/i.test(name)) return text;
  const { decodeHTML } = await import('entities/lib/decode.js');
  return decodeHTML(
    text.replace(UNSEEN, ' ').replace(NEIGHBOURS, '$& ').replace(INLINE_TAG, '').replace(TAG, ' '),
  );
}
