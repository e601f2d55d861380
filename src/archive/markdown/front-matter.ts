/** Tells the properties and tags that a user has added to a file's front matter from our own. */
import { parseDocument, stringify } from 'yaml';
import { isObject, type JsonObject } from '../../base/json.ts';
import { frontMatterText, LIST_PROPERTIES, OWN_PROPERTIES } from '../../render/front-matter.ts';

const FRONT_MATTER = /^\ufeff?---\r?\n((?:.*\r?\n)*?)---(?:\r?\n|$)/;

interface Parts {
  /** The file as we would have written it: without the user's additions, and in our own spelling. */
  own: string;
  added: JsonObject;
}

export function splitFrontMatter(markdown: string): { yaml: string; body: string } {
  const [whole = '', yaml = ''] = FRONT_MATTER.exec(markdown) ?? [];
  return { yaml, body: markdown.slice(whole.length) };
}

export function readFrontMatter(markdown: string): JsonObject {
  return readProperties(splitFrontMatter(markdown).yaml) ?? {};
}

/** Undefined when the front matter holds something that cannot be carried over, such as a comment. */
export function separateAdditions(markdown: string): Parts | undefined {
  const { yaml, body } = splitFrontMatter(markdown);
  const properties = readProperties(yaml);
  if (!properties) return undefined;
  const isOwnFile = typeof properties.uuid === 'string';
  const own: JsonObject = {};
  const added: JsonObject = {};
  for (const [key, value] of Object.entries(properties)) {
    if (!isOwnFile || !OWN_PROPERTIES.includes(key)) added[key] = value;
    else if (!LIST_PROPERTIES.includes(key)) own[key] = value;
    else {
      const items = [value ?? []].flat();
      const isOwn = (item: unknown) =>
        key === 'tags'
          ? item === 'perplexity' || item === `perplexity/${properties.mode}`
          : item === properties.title;
      own[key] = items.filter(isOwn);
      if (!items.every(isOwn)) added[key] = items.filter((item) => !isOwn(item));
    }
  }
  return { own: isOwnFile ? `${frontMatterText(own)}\n${body}` : body.replace(/^\n/, ''), added };
}

export function withAdditions(markdown: string, added: JsonObject): string {
  if (Object.keys(added).length === 0) return markdown;
  const { yaml, body } = splitFrontMatter(markdown);
  const properties = readProperties(yaml) ?? {};
  for (const [key, value] of Object.entries(added)) {
    const own = properties[key];
    properties[key] = Array.isArray(own) ? own.concat(value) : value;
  }
  return `---\n${stringify(properties, { lineWidth: 0 })}---\n${body}`;
}

function readProperties(yaml: string): JsonObject | undefined {
  const document = parseDocument(yaml, { intAsBigInt: true });
  if (document.errors.length > 0) return undefined;
  const properties: unknown = document.toJS() ?? {};
  const hasComment = yaml.split('#').length > stringify(properties).split('#').length;
  return isObject(properties) && !hasComment ? properties : undefined;
}
