/** Runs the reader on a loopback port. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { errorCode, PplxError } from '../base/errors.ts';
import type { OpenArchive } from '../core/open-archive.ts';
import { newSecret } from './access.ts';
import { createApp } from './app.ts';
import { Links } from './links.ts';

const HOST = '127.0.0.1';
const PORT_PROBLEMS: Record<string, string> = {
  EADDRINUSE: 'is in use by another program',
  EACCES: 'is not open to this user',
};

export interface Reader {
  /** With the token. */
  url: string;
  /** Leads to `url`, once. It is for a browser's command line, which other users of the machine can read. */
  launchUrl: string;
  close(): Promise<void>;
}

/** Port 0 means any free one. */
export async function startReader(
  archive: OpenArchive,
  port: number,
  warn: (text: string) => void,
): Promise<Reader> {
  const links = new Links(newSecret());
  const ticket = newSecret();
  const server = createServer(getRequestListener(createApp({ archive, links, ticket, warn }).fetch));
  try {
    await once(server.listen(port, HOST), 'listening');
  } catch (error) {
    const problem = PORT_PROBLEMS[errorCode(error) ?? ''];
    if (!problem) throw error;
    throw new PplxError(
      `Port ${port} ${problem}. Choose another with --port, or leave it out for a free one.`,
    );
  }
  const origin = `http://${HOST}:${(server.address() as AddressInfo).port}`;
  return {
    url: origin + links.to('/'),
    launchUrl: `${origin}/launch/${ticket}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
