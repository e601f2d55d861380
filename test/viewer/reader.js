import { once } from 'node:events';
import { get } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { expect } from 'vitest';

/** Archives what the world's simulator holds. */
export async function sync(world) {
  const { code, stderr } = await world.export('batch');
  expect(code, stderr).toBe(0);
}

/** Runs `serve` on the world's archive until the world closes. */
export async function serve(world, args = ['--no-open'], options = {}) {
  const run = world.start(['serve', '--out', world.out, ...args], options);
  await run.printed(/token=\w+\n/);
  const url = new URL(run.output.stdout.trim());
  const token = url.searchParams.get('token');
  const signed = (path) => `${path}${path.includes('?') ? '&' : '?'}token=${token}`;

  /** Sends the path as it is written, which `fetch` would tidy. */
  async function request(path, headers = {}) {
    const [response] = await once(get({ host: url.hostname, port: url.port, path, headers }), 'response');
    return { status: response.statusCode, headers: response.headers, text: String(await buffer(response)) };
  }

  return {
    run,
    url,
    token,
    request,
    read: (path, headers) => request(signed(path), headers),
    address: (path) => url.origin + signed(path),
  };
}
