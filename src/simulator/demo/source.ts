import type { Source } from '../content/specs.ts';

export function source(name: string, address: string, snippet: string): Source {
  return { name, url: `https://${address}`, snippet };
}

export function paragraphs(...texts: string[]): string {
  return texts.join('\n\n');
}

export function lines(...texts: string[]): string {
  return texts.join('\n');
}
