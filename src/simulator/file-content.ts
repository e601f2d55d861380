import { extname } from 'node:path';
import type { FileContent } from './content/specs.ts';

const ONE_PIXEL_PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);

interface Format {
  type: string;
  /** The mark makes each file's content its own. */
  invent(mark: string): FileContent;
}

const PNG: Format = {
  type: 'image/png',
  invent: (mark) => Buffer.concat([ONE_PIXEL_PNG, Buffer.from(mark)]),
};
const TEXT: Format = { type: 'text/plain; charset=utf-8', invent: (mark) => `Invented content of ${mark}\n` };
const FORMATS: Record<string, Format> = {
  // Only rendered charts have no extension.
  '': PNG,
  '.png': PNG,
  '.svg': {
    type: 'image/svg+xml',
    invent: (mark) =>
      `<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"><desc>${mark}</desc></svg>\n`,
  },
  '.pdf': { type: 'application/pdf', invent: (mark) => `%PDF-1.4\n% ${mark}\n%%EOF\n` },
  '.md': {
    type: 'text/markdown; charset=utf-8',
    invent: (mark) => `# Invented report\n\nContent of ${mark}\n`,
  },
  '.csv': { type: 'text/csv; charset=utf-8', invent: (mark) => `file,rows\n${mark},1\n` },
};

export function formatOf(path: string): Format {
  return FORMATS[extname(path).toLowerCase()] ?? TEXT;
}
