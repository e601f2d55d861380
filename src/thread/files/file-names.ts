import { withoutQuery } from './urls.ts';

const EXTENSION = /\.([a-z\d]{1,8})$/i;
const EXTENSIONS = new Map([
  ['text/markdown', 'md'],
  ['text/plain', 'txt'],
  ['text/csv', 'csv'],
  ['text/html', 'html'],
  ['application/json', 'json'],
  ['application/pdf', 'pdf'],
  ['image/png', 'png'],
  ['image/jpeg', 'jpg'],
  ['image/svg+xml', 'svg'],
  ['PDF_FILE', 'pdf'],
  ['DOCX_FILE', 'docx'],
  ['XLSX_FILE', 'xlsx'],
  ['SLIDES', 'pptx'],
  ['DOC_FILE', 'md'],
  ['RESEARCH_REPORT', 'md'],
  ['ASSET_DIFF', 'diff'],
]);

/** The decoded last segment of the URL's path; empty when there is no path. */
export function nameInUrl(url: string): string {
  const segments = withoutQuery(url).split('/').slice(3);
  const segment = segments.at(-1) ?? '';
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

export function extensionOf(name: string): string | undefined {
  return EXTENSION.exec(name)?.[1];
}

export function withExtension(name: string, extension: string): string {
  return `${name.replace(EXTENSION, '')}.${extension}`;
}

export function extensionHint(url: string, mediaType: string, assetType: string): string | undefined {
  return extensionOf(nameInUrl(url)) ?? EXTENSIONS.get(mediaType) ?? EXTENSIONS.get(assetType);
}
