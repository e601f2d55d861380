import type { Source } from '../content/specs.ts';

/** From `name | address | snippet`. */
export function source([line = '']: TemplateStringsArray): Source {
  const [name = '', address, snippet] = line.split(' | ');
  return { name, url: `https://${address}`, snippet };
}

export function paragraphs(...texts: string[]): string {
  return texts.join('\n\n');
}

export function lines(...texts: string[]): string {
  return texts.join('\n');
}
