import { formatInstant } from '../base/time.ts';
import type { RenderInput } from './input.ts';
import { spaceLabel } from './labels.ts';

/** What JSON leaves as it is, but YAML forbids or takes for a line break, or a viewer for HTML. */
const UNSAFE = /[<\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** A JSON string is a YAML string, whatever it holds. */
function quoted(text: string): string {
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(text).replace(UNSAFE, escaped);
}

export function renderFrontMatter({ thread, title, url, space }: RenderInput): string {
  const lines = [
    '---',
    `title: ${quoted(title)}`,
    `aliases:\n  - ${quoted(title)}`,
    `url: ${quoted(url)}`,
    `uuid: ${quoted(thread.uuid)}`,
    `mode: ${thread.mode}`,
    space && `space: ${quoted(spaceLabel(space))}`,
    thread.createdAt !== undefined && `created: ${formatInstant(thread.createdAt)}`,
    thread.updatedAt !== undefined && `updated: ${formatInstant(thread.updatedAt)}`,
    `tags:\n  - perplexity\n  - perplexity/${thread.mode}`,
    '---',
  ];
  return lines.filter(Boolean).join('\n');
}
