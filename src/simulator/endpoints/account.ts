import { MODES } from '../content/specs.ts';
import { html, json, type Reply, withHeaders } from '../exchange.ts';
import { type Account, setCookieHeader } from '../logins.ts';
import type { Call, ServiceState } from './call.ts';

const COUNCIL_MODELS = { alder_thinking: 'Alder Thinking', birch_pro: 'Birch Pro', cedar_high: 'Cedar High' };

export function session({ account: { id, email, name, expires } }: Call): Reply {
  const user = { id, email, username: name, subscription_status: 'active' };
  return json({ user, expires: new Date(expires).toISOString() });
}

export function modelsConfig(): Reply {
  const askable = Object.entries(MODES).filter(([label]) => label !== 'page');
  const own = askable.map(([label, { model, searchMode }]) => ({
    model,
    details: { label, mode: searchMode.toLowerCase(), provider: 'PERPLEXITY' },
  }));
  const guests = Object.entries(COUNCIL_MODELS).map(([model, label]) => ({
    model,
    details: { label, mode: 'search', provider: 'EXAMPLE' },
  }));
  return json({
    models: Object.fromEntries([...own, ...guests].map(({ model, details }) => [model, details])),
    default_models: Object.fromEntries(own.map(({ model, details }) => [details.mode, model])),
    agentic_research_compare_models: Object.keys(COUNCIL_MODELS),
  });
}

export function quota({ id }: Call): Reply {
  if (id === 'all') return json({ remaining_pro: 200, remaining_research: 3, remaining_agentic_research: 0 });
  const modes = {
    pro_search: { available: true, remaining_detail: { kind: 'not_provided' } },
    research: { available: true, remaining_detail: { kind: 'exact', remaining: 3 } },
    agentic_research: { available: false, remaining_detail: { kind: 'exact', remaining: 0 } },
  };
  return json({ modes });
}

export function robots(): Reply {
  return { status: 200, headers: { 'content-type': 'text/plain' }, body: 'User-agent: *\n' };
}

/** The home and sign-in page. With `signInAs` set, its visitor has signed in by the time it loads. */
export function page({ settings: { signInAs }, logins }: ServiceState, account: Account | undefined): Reply {
  const visitor = signInAs ? logins.get(signInAs) : account;
  const text = visitor ? `You are signed in.${activeAccountScript(visitor)}` : 'Please sign in.';
  const reply = html('Perplexity (simulated)', text);
  if (!signInAs || signInAs === account?.name) return reply;
  return withHeaders(reply, { 'set-cookie': logins.signIn(signInAs).map(setCookieHeader) });
}

/** How the site's pages note the active account. */
export function activeAccountScript({ id }: Account): string {
  return `<script>localStorage.setItem('pplx-last-active-account', '${id}')</script>`;
}
