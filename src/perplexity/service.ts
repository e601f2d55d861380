import type { ApiRequest, Client } from '../net/client.ts';

export const API_VERSION = '2.18';
/** The access level of a thread or space that is not shared. */
export const PRIVATE_ACCESS = 1;

export const ACCOUNT_HEADER = 'x-pplx-account';

type Query = Record<string, string | number | boolean | readonly string[]>;

/** A request in the service's terms. It is a POST when it has a body. */
export interface Call extends Omit<Partial<ApiRequest>, 'url' | 'method' | 'body'> {
  path: string;
  query?: Query;
  body?: unknown;
}

/** The service's conventions for requests. Each group of endpoints has a file of its own beside this one. */
export class Service {
  /** The signed-in user's id. Without it, lists come back empty and the user's own threads are refused. */
  userId: string | undefined;
  /** Set where the login can change during a run. Throws unless the last reply was made for `userId`. */
  confirmAccount: (() => Promise<void>) | undefined;

  constructor(
    readonly client: Client,
    readonly origin: string,
  ) {}

  json<T>(call: Call, read: (json: unknown) => T): Promise<T> {
    return this.client.json(this.request(call), read);
  }

  /** For a list that will be filed as the account's own. */
  async ownList<T>(call: Call, read: (json: unknown) => T): Promise<T> {
    const list = await this.json(call, read);
    await this.confirmAccount?.();
    return list;
  }

  request({ path, query = {}, body, headers, ...rest }: Call): ApiRequest {
    const url = new URL(path, this.origin);
    const isRest = path.startsWith('/rest/');
    const conventional =
      isRest && !path.startsWith('/rest/sse/') ? { version: API_VERSION, source: 'default' } : {};
    for (const [name, values] of Object.entries({ ...conventional, ...query })) {
      for (const value of [values].flat()) url.searchParams.append(name, String(value));
    }
    return {
      ...rest,
      url,
      method: body === undefined ? 'GET' : 'POST',
      body: body === undefined ? undefined : JSON.stringify(body),
      headers: {
        accept: 'application/json',
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...(isRest && { 'x-app-apiclient': 'default', 'x-app-apiversion': API_VERSION }),
        ...(isRest && this.userId && { [ACCOUNT_HEADER]: this.userId }),
        ...headers,
      },
    };
  }
}
