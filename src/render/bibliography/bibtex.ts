import { type BibliographyItem, threadsNote } from './items.ts';

/** BibTeX counts even an escaped brace, so a title with only one of a pair needs these names. */
const COMMANDS: Record<string, string> = {
  '\\': 'textbackslash',
  '{': 'textbraceleft',
  '}': 'textbraceright',
  '~': 'textasciitilde',
  '^': 'textasciicircum',
  '<': 'textless',
  '>': 'textgreater',
  '|': 'textbar',
  '"': 'textquotedbl',
  '`': 'textasciigrave',
};

/** `@misc` is the one type that both BibTeX's styles and biblatex know. */
export function writeBibtex(items: BibliographyItem[]): string {
  const entries = items.map((item) => {
    const fields = {
      // The inner braces keep a style from changing the capitals.
      title: `{${tex(item.title)}}`,
      howpublished: tex(item.site),
      year: item.date?.slice(0, 4),
      date: item.date,
      url: item.url,
      urldate: item.accessed,
      annote: tex(threadsNote(item)),
    };
    const lines = Object.entries(fields).flatMap(([name, text]) => (text ? `  ${name} = {${text}}` : []));
    return `@misc{${item.key},\n${lines.join(',\n')}\n}\n`;
  });
  return entries.join('\n');
}

function tex(text: string): string {
  return (
    text
      .replace(/[\\{}~^<>|"`#$%&_]/g, (sign) => (COMMANDS[sign] ? `\\${COMMANDS[sign]}{}` : `\\${sign}`))
      // TeX would join these pairs into a dash or a quotation mark.
      .replace(/([-',])(?=\1)/g, '$1{}')
  );
}
