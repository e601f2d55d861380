// Syncs a changing account through every kind of fault, killing the program at random, then checks the archive.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { seededRandom } from '../support/random.js';

const MODES = ['search', 'search', 'search', 'deep-research', 'council', 'study', 'computer'];
const FAULTS = [
  { status: 429 },
  { status: 429, headers: { 'retry-after': '100' } },
  { status: 500 },
  { status: 503 },
  { status: 404 },
  { effect: 'reset' },
  { effect: 'cut-off' },
  { effect: 'empty' },
  { effect: 'html' },
  { effect: 'stall' },
];
const ANSWER = /Answer-\d+-end/g;
const RAW_FILE = /\/raw_(entries|blocks)\.json$/;

/** Slow enough that a shortened pause shows, with pages small enough that everything is paged. */
export const SOAK_WORLD = { scale: 400, listPageCap: 40, threadPageCap: 3 };

/** Gives what was found wrong, as sentences, and figures on what the archive went through. */
export async function soak(world, { kills, seed, onKill = () => {} }) {
  const random = seededRandom(seed);
  const service = new RestlessService(world, random);
  const everArchived = new Set();
  const problems = [];
  let runs = 0;

  for (let killed = 0; killed < kills; runs++) {
    service.change();
    const { signal, code, stderr } = await runUntilKilled(world, service, random);
    if (signal) onKill(++killed);
    if (code === 4) world.writeCookies(world.sim.logins.signIn('alice'));
    if (/^\s+at |TypeError|is not a function/m.test(stderr)) problems.push(`run ${runs} crashed: ${stderr}`);
    for (const answer of answersIn(Object.values(world.snapshot({ only: RAW_FILE }))))
      everArchived.add(answer);
  }

  service.calmDown();
  const last = await world.export('sync', '--full');
  if (last.code !== 0) problems.push(`the quiet run exited ${last.code}: ${last.stderr}`);
  const verified = await world.export('verify');
  if (verified.code !== 0) problems.push(`verify exited ${verified.code}: ${verified.stdout}`);

  const readable = answersIn(Object.values(world.snapshot({ only: /\/conversation\.md$/ })));
  for (const answer of everArchived)
    if (!readable.has(answer)) problems.push(`${answer} was archived and is lost`);
  problems.push(...differencesFromService(world), ...world.pacingViolations());

  const { log, library } = world.sim;
  const faults = log.filter(({ fault }) => fault).length;
  return {
    problems,
    runs,
    requests: log.length,
    faults,
    threads: library.threads.length,
    answers: everArchived.size,
  };
}

/** Most kills follow a reply closely, since that is when the program writes. */
async function runUntilKilled(world, service, random) {
  const run = world.start(
    world.signedIn([random.pick(['sync', 'batch']), ...(random.chance(0.1) ? ['--full'] : [])]),
  );
  const kill = (delay) => sleep(delay).then(() => run.child.kill('SIGKILL'));
  let requestsLeft = 2 + random.below(12);
  const delay = random.below(random.chance(0.8) ? 25 : 400);
  world.sim.onRequest = (request) => {
    service.misbehave(request);
    if (--requestsLeft === 0) kill(delay);
  };
  return run.done;
}

class RestlessService {
  #answers = 0;

  constructor(world, random) {
    this.world = world;
    this.sim = world.sim;
    this.random = random;
    for (let count = 0; count < 12; count++) this.#addThread();
  }

  change() {
    const { random } = this;
    const thread = random.pick(this.sim.library.threads.filter(({ gone }) => !gone));
    const changes = [
      () => this.#addThread(),
      () => this.#addThread(),
      () => thread.appendTurn(this.#turn()),
      () => thread.appendTurn(this.#turn()),
      () => thread.rewriteAnswer(random.below(thread.turns.length), this.#turn().answer),
      () => thread.rewriteAnswer(random.below(thread.turns.length), this.#turn().answer),
      () => thread.turns.length > 1 && thread.removeTurn(1 + random.below(thread.turns.length - 1)),
      () => thread.rename(`Renamed ${random.below(1000)}`),
      () => {
        thread.appendTurn(this.#turn());
        thread.leaveAnswering(1 + random.below(3));
      },
      () => (random.chance(0.5) ? thread.delete() : thread.expire()),
    ];
    random.pick(thread ? changes : changes.slice(0, 1))();
  }

  misbehave({ kind }) {
    const { random, sim } = this;
    if (random.chance(0.08)) sim.faults.add({ kind, ...random.pick(FAULTS) });
    if (random.chance(0.05)) this.change();
    if (random.chance(0.03)) sim.files.expireLinks();
    if (random.chance(0.005)) sim.logins.expire('alice');
  }

  calmDown() {
    const { sim, world } = this;
    sim.onRequest = undefined;
    sim.faults.clear();
    for (const thread of sim.library.threads) thread.finishAnswering();
    world.writeCookies(sim.logins.signIn('alice'));
  }

  #addThread() {
    const { random } = this;
    const mode = random.pick(MODES);
    const turns = Array.from({ length: 1 + random.below(4) }, () => this.#turn(mode === 'computer'));
    this.sim.library.add({ mode, turns, space: random.pick([undefined, 'Tea', 'Sea']) });
  }

  #turn(withFile = false) {
    const number = ++this.#answers;
    const files = withFile ? [{ name: `file-${number}.txt`, content: `Content of file-${number}.txt` }] : [];
    return { question: `Question ${number}?`, answer: `Answer-${number}-end`, files };
  }
}

function* differencesFromService(world) {
  const folders = world.folders();
  for (const thread of world.sim.library.threads.filter(({ gone }) => !gone)) {
    const read = (name) => {
      const path = join(folders.get(thread.uuid) ?? '', name);
      return existsSync(path) ? readFileSync(path, 'utf8') : '';
    };
    const served = JSON.stringify([thread.reply('plain'), thread.reply('schematized')]);
    const archived = [read('raw_entries.json'), read('raw_blocks.json')];
    if (String([...answersIn([served])]) !== String([...answersIn(archived)]))
      yield `${thread.uuid} has other answers`;
    if (!read('conversation.md').includes(`# ${thread.title}\n`)) yield `${thread.uuid} has another title`;
    for (const name of new Set(served.match(/file-\d+\.txt/g))) {
      if (read(`assets/files/${name}`) !== `Content of ${name}`) yield `${thread.uuid} lacks ${name}`;
    }
  }
}

function answersIn(texts) {
  return new Set(texts.flatMap((text) => text.match(ANSWER) ?? []));
}
