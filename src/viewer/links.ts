type Query = Record<string, string | number | undefined>;

/**
 * The reader's own addresses. Each carries the token, because a cookie would also be sent to every other
 * server on this host, whatever its port.
 */
export class Links {
  readonly token: string;

  constructor(token: string) {
    this.token = token;
  }

  to(path: string, query: Query = {}): string {
    const parameters = new URLSearchParams();
    for (const [name, value] of Object.entries({ ...query, token: this.token })) {
      if (value) parameters.set(name, String(value));
    }
    return `${path}?${parameters}`;
  }

  /** `file` is relative to the thread's folder, and already percent-encoded. */
  thread(uuid: string, file?: string): string {
    return this.to(`/thread/${encodeURIComponent(uuid)}${file ? `/${file}` : ''}`);
  }
}

export function turnId(number: number): string {
  return `turn-${number}`;
}
