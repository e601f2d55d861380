// All that the service and the network do wrong during a run.
const CLOUDFLARE_PAGE = '<!DOCTYPE html><html><title>Connection timed out</title></html>';
const ANYWHERE = [
  { status: 429 },
  { status: 429, headers: { 'retry-after': '100' } },
  { status: 500 },
  { status: 503 },
  { effect: 'reset' },
  { effect: 'cut-off' },
  { effect: 'empty' },
  { effect: 'html' },
];
const OUTAGES = [
  ...[520, 522, 524, 530].map((status) => ({ status, body: CLOUDFLARE_PAGE })),
  { status: 408 },
  { effect: 'html' },
  { status: 302, body: '', headers: { location: '/login' } },
];
const API_FAULTS = [...ANYWHERE, ...OUTAGES, { status: 404 }];
/** No 404: the program may rightly believe that such a file is gone. */
const DOWNLOAD_FAULTS = [...ANYWHERE, { effect: 'html' }, { body: '' }, { body: 'Content' }];
/** A skill announces no size and may be any text, so no program could tell a false one. */
const SKILL_FAULTS = ANYWHERE.filter(({ effect }) => effect !== 'empty');

export class Mischief {
  wrongReplies = 0;
  /** The program believes a reply that it gets twice, so none is served in two runs. */
  #served = new Set();
  #threadsOfRun = new Set();

  constructor(service, random, history) {
    Object.assign(this, { service, sim: service.sim, random, history });
  }

  /** `view` is the archive of the machine that sent the request. */
  meet({ kind, path, thread: uuid }, view) {
    const { random, sim, history } = this;
    if (kind === 'thread' && !this.#threadsOfRun.has(uuid)) {
      this.#threadsOfRun.add(uuid);
      if (random.chance(0.2)) this.#misreport(sim.library.get(uuid), view);
    }
    const fault = this.#faultFor(kind, path);
    if (fault) {
      sim.faults.add({ kind, ...fault });
      history.note(
        uuid,
        `fault at ${kind}: ${fault.effect ?? fault.status ?? 'false body'} x${fault.times ?? 1}`,
      );
    }
    if (random.chance(0.03)) sim.files.expireLinks();
    if (random.chance(0.004)) sim.logins.expire('alice');
  }

  endRun() {
    this.sim.faults.clear();
    for (const thread of this.sim.library.threads) thread.standIn = undefined;
    this.#threadsOfRun.clear();
  }

  #faultFor(kind, path) {
    const { random } = this;
    // A stall costs two seconds.
    if (random.chance(0.001)) return { effect: 'stall' };
    if (kind === 'download') return random.chance(0.25) && this.#downloadFault(path);

    if (kind === 'thread' && random.chance(0.01)) return { ...random.pick(OUTAGES), times: 9 };
    return random.chance(0.06) && random.pick(API_FAULTS);
  }

  #downloadFault(path) {
    const fault = this.random.pick(path.includes('/skills/') ? SKILL_FAULTS : DOWNLOAD_FAULTS);
    if (fault.body === undefined) return fault;
    const reply = `${path.split('?')[0]} ${fault.body}`;
    return !this.#served.has(reply) && this.#served.add(reply) && fault;
  }

  /** Rows say nothing of a thread's content, so a thin or stale reply can only be told by what is archived. */
  #misreport(thread, view) {
    if (!thread) return;
    const { random } = this;
    const { length } = thread.turns;
    const archived = view.settledCopyOf(thread);
    const fewest = Math.min(length, archived?.turns ?? 0);
    const thin = () => fewest > 1 && thread.copy(1 + random.below(fewest - 1));
    const stale = () => this.service.earlier.get(thread)?.findLast(({ time }) => time <= archived?.time);
    const answerless = () => {
      const copy = thread.copy();
      copy.rewriteAnswer(random.below(length), '');
      return copy;
    };
    const kind = random.pick([thin, thin, stale, stale, answerless]);
    const standIn = kind();
    if (!standIn) return;
    const answers = JSON.stringify(standIn.turns.map(({ preview }) => preview));
    if (this.#served.has(thread.uuid + answers)) return;
    this.#served.add(thread.uuid + answers);
    this.wrongReplies++;
    thread.standIn = standIn;
    this.history.note(thread.uuid, `${kind.name} reply: ${answers}`);
  }
}
