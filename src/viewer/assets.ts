/** The reader's own stylesheet, script and fonts. They say nothing of the archive, and need no token. */
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';

const BUILT_FOLDER = join(import.meta.dirname, 'assets');
const KATEX_FOLDER = dirname(createRequire(import.meta.filename).resolve('katex'));

const filesOf = (root: string) =>
  serveStatic({ root, rewriteRequestPath: (path) => path.replace(/^\/assets/, '') });

export const assets = new Hono()
  .get('/:name{reader\\.(?:css|js)|icon\\.svg}', filesOf(BUILT_FOLDER))
  .get('/katex.min.css', filesOf(KATEX_FOLDER))
  .get('/fonts/:name{KaTeX_[\\w-]+\\.woff2}', filesOf(KATEX_FOLDER));
