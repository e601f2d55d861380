/** Hands an archived file to the browser in a form that can neither run script nor load anything. */
import { basename } from 'node:path';
import { serveStatic } from '@hono/node-server/serve-static';
import type { Context } from 'hono';
import { getMimeType } from 'hono/utils/mime';
import { mediaKind } from '../render/html/markup.ts';

const FILE_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:";
const TEXT_NAME =
  /\.(?:md|txt|log|csv|tsv|json|ya?ml|toml|xml|x?html?|css|[cm]?[jt]sx?|py|r|sh|sql|tex|diff)$/i;
const PLAIN_TEXT = 'text/plain; charset=utf-8';

export async function sendFile(context: Context, path: string): Promise<Response> {
  // The middleware answers range requests, without which a video cannot be wound forward.
  const response = await serveStatic({ path })(context, async () => {});
  if (!response) return context.notFound();

  const name = basename(path);
  const mediaType = mediaKind(name) && getMimeType(name.toLowerCase());
  const type = mediaType ?? (TEXT_NAME.test(name) ? PLAIN_TEXT : undefined);
  // An SVG is inert inside <img>, which ignores the disposition. In a tab of its own it would be a document.
  const disposition = type && !type.includes('svg') ? 'inline' : 'attachment';
  response.headers.set('Content-Type', type ?? 'application/octet-stream');
  response.headers.set('Content-Disposition', disposition);
  response.headers.set('Content-Security-Policy', FILE_POLICY);
  return response;
}
