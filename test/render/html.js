import MarkdownIt from 'markdown-it';
import footnote from 'markdown-it-footnote';

const markdownIt = new MarkdownIt({ html: true }).use(footnote);

export const toHtml = (markdown) => markdownIt.render(markdown);
export const escapeHtml = markdownIt.utils.escapeHtml;

export function splitFrontMatter(markdown) {
  const [, frontMatter, body] = /^---\n(.*?)\n---\n(.*)$/s.exec(markdown);
  return { frontMatter, body };
}

/** The document's first- and second-level headings, as HTML. */
export function outline(markdown) {
  return toHtml(markdown).match(/<h[12]>.*<\/h[12]>/g);
}
