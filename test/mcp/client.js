import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';
import { repositoryRoot } from '../support/samples.js';

/** The SDK's client, connected to `pplx-export mcp` until the test ends. */
export async function connect(world, ...flags) {
  const client = new Client({ name: 'test', version: '1' });
  const args = [join(repositoryRoot, 'dist/pplx-export.js'), ...world.signedIn(['mcp', ...flags])];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, env: world.env, stderr: 'ignore' }),
  );
  onTestFinished(() => client.close());
  const call = (name, given = {}, options) => client.callTool({ name, arguments: given }, options);
  return { client, call };
}
