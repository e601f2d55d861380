/** A bare client of the simulator, signed in as one account. */
export function clientOf(sim, name = 'alice', cookies = sim.logins.signIn(name)) {
  const usual = {
    cookie: cookies.map((cookie) => `${cookie.name}=${cookie.value}`).join('; '),
    'x-pplx-account': sim.logins.get(name).id,
  };
  const send = (path, body, headers) =>
    fetch(sim.origin + path, {
      method: body ? 'POST' : 'GET',
      body: JSON.stringify(body),
      headers: { ...usual, ...headers },
    });
  const json = async (...args) => (await send(...args)).json();
  return {
    send,
    json,
    probe: () => json('/api/auth/session'),
    list: (body = {}, headers = {}) => json('/rest/thread/list_ask_threads', body, headers),
    thread: (id, query = {}) =>
      json(`/rest/thread/${id}?${new URLSearchParams({ limit: 100, from_first: true, ...query })}`),
    ask: (question, params = {}) => send('/rest/sse/perplexity_ask', { query_str: question, params }),
  };
}
