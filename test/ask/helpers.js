import { createWorld } from '../support/world.js';

export const ANSWER = 'The Moon pulls the near side more than the far side.[1] So the sea has two bulges.[2]';

/** A world whose next question follows `script`. */
export async function worldWith(script = {}, settings = {}) {
  const world = await createWorld(settings);
  world.sim.asks.push({ answer: ANSWER, ...script });
  return world;
}

export const questionsSent = (world) => world.sim.requests('ask').length;
export const paramsSent = (world) => world.sim.requests('ask').at(-1).body.params;
export const kindsSent = (world) => world.sim.requests().map(({ kind }) => kind);

export const startAsk = (world, args, options) =>
  world.start(world.signedIn(args), { program: 'pplx-ask', ...options });

/** Makes the program take its stdout for a terminal. */
export const AS_TERMINAL = {
  env: { NODE_OPTIONS: '--import=data:text/javascript,process.stdout.isTTY=true' },
};

/** Slow enough that no heartbeat breaks a line of the answer. */
export const NO_HEARTBEATS = { scale: 2 };

export const sse = (events) =>
  events.map((event) => `event: message\r\ndata: ${JSON.stringify(event)}\r\n\r\n`).join('');
