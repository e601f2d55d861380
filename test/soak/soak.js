// Syncs a changing account through faults, kills and damage, and judges the archive after every run.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { seededRandom } from '../support/random.js';
import { ArchiveView } from './archive-view.js';
import { damageOneFile } from './damage.js';
import { differences } from './differences.js';
import { History } from './history.js';
import { Losses } from './losses.js';
import { Mischief } from './mischief.js';
import { RestlessService } from './service.js';

const CRASH = /^\s+at |TypeError|is not a function/m;
/** A run that cannot list the account may end with exit 1. */
const LISTING = ['probe', 'list'];
const SWEEP = ['sync', '--full'];
const QUIET_SWEEP = { args: SWEEP, isQuiet: true };
/** After the run that first got it, a reply in doubt is read again at most this often before it is believed. */
const RUNS_TO_BELIEVE = 2;

/** Slow enough that a shortened pause shows, with pages small enough that everything is paged. */
export const SOAK_WORLD = { scale: 600, listPageCap: 20, threadPageCap: 3 };

/** Gives the problems of the first round that has any, and figures on what the archive went through. */
export async function soak(world, { rounds, seed, onRound = () => {} }) {
  const test = new Soak(world, seededRandom(seed));
  const { history, problems } = test;
  while (history.round < rounds && problems.length === 0) {
    await test.playRound();
    onRound(history.round);
  }
  if (problems.length === 0) await test.settle();
  return { problems: problems.map((problem) => history.explain(problem)), ...test.figures() };
}

class Soak {
  problems = [];
  history = new History();
  #counts = { kills: 0, damages: 0, comparisons: 0 };

  constructor(world, random) {
    this.world = world;
    this.random = random;
    this.service = new RestlessService(world.sim, random, this.history);
    this.view = new ArchiveView(world.out);
    this.mischief = new Mischief(this.service, this.view, random, this.history);
    this.losses = new Losses(this.view, this.service.owners);
  }

  async playRound() {
    const { random } = this;
    this.history.round++;
    this.service.change();
    if (random.chance(0.7)) this.#damage();
    if (random.chance(0.1)) return this.#run(QUIET_SWEEP);
    if (random.chance(0.15)) return this.#run({ args: SWEEP });
    const args = random.pick([['sync'], ['sync'], ['sync'], ['batch'], SWEEP]);
    return this.#run({ args, isRestless: true, isKilled: random.chance(0.7) });
  }

  /** Once all is quiet, one sweep must close every gap that can be closed, but for replies in doubt. */
  async settle() {
    const { world, problems } = this;
    this.history.round++;
    for (const thread of this.service.threads) thread.finishAnswering();
    world.writeCookies(world.sim.logins.signIn('alice'));
    await this.#run(QUIET_SWEEP);
    for (let run = 0; run < RUNS_TO_BELIEVE && this.view.hasReplyInDoubt; run++) await this.#run(QUIET_SWEEP);
    const { code, json, stderr } = await this.#check();
    if (code !== 0) problems.push({ text: `status --check exited ${code} after a quiet sweep: ${stderr}` });
    for (const gap of openGaps(json))
      problems.push({ subject: gap.uuid, text: `still open: ${JSON.stringify(gap)}` });
    problems.push(...world.pacingViolations().map((text) => ({ text })));
  }

  figures() {
    const { log, library } = this.world.sim;
    return {
      rounds: this.history.round,
      ...this.#counts,
      requests: log.length,
      faults: log.filter(({ fault }) => fault).length,
      wrongReplies: this.mischief.wrongReplies,
      threads: library.threads.length,
      texts: this.losses.promised.size,
    };
  }

  #damage() {
    const damage = damageOneFile(this.view, this.random);
    if (!damage) return;
    const { path, way } = damage;
    const { threads, spaces } = this.world.sim.library;
    const thread = threads.find(({ uuid }) => path.includes(`_${uuid.slice(0, 8)}`));
    const space = spaces.find(({ uuid, slug }) => path.includes(uuid) || path.includes(slug));
    this.history.note((thread ?? space)?.uuid, `DAMAGE: ${way} ${path}`);
    this.losses.allowForDamage();
    this.#counts.damages++;
  }

  async #run(plan) {
    const { world, service, problems, view } = this;
    const stateBefore = service.state;
    const logged = world.sim.log.length;
    const { signal, code, stderr, json } = await this.#play(plan);
    if (signal) this.#counts.kills++;
    if (code === 4) world.writeCookies(world.sim.logins.signIn('alice'));
    // It might be a newer format, so the program stops and leaves it to the user to delete the file.
    if (/format\.json is damaged/.test(stderr)) {
      rmSync(join(world.out, 'index/format.json'));
      return this.#run(plan);
    }
    const couldList = !world.sim.log.slice(logged).some(({ kind, fault }) => fault && LISTING.includes(kind));
    if (CRASH.test(stderr) || code === 2 || (code === 1 && couldList))
      problems.push({ text: `exit ${code}: ${stderr}` });

    view.refresh();
    const hasSwept = plan.args === SWEEP && !signal && json?.stopped === null;
    // Amid faults a sweep may leave a thread for later, provided that it says so.
    const named = new Set(plan.isQuiet ? [] : openGaps(json).map(({ uuid }) => uuid));
    problems.push(...this.losses.afterRun((uuid) => hasSwept && !named.has(uuid)));

    const isComparable = plan.args === SWEEP && !signal && service.state === stateBefore;
    if (!isComparable || (await this.#check()).code !== 0) return;
    this.#counts.comparisons++;
    for (const { subject, text } of differences(view, world.sim.library))
      problems.push({ subject, text: `status --check exits 0, but ${text}` });
  }

  /** Most kills follow a reply closely, since that is when the program writes. */
  async #play({ args, isQuiet, isRestless, isKilled }) {
    const { world, random, history } = this;
    const run = world.start(world.signedIn([...args, '--json']));
    let requestsLeft = isKilled ? 2 + random.below(10) : Number.POSITIVE_INFINITY;
    const delay = random.below(random.chance(0.8) ? 25 : 300);
    const asked = new Set();
    world.sim.onRequest = (request) => {
      if (request.thread) asked.add(request.thread);
      if (!isQuiet) this.mischief.meet(request);
      if (isRestless && random.chance(0.05)) this.service.change();
      if (--requestsLeft === 0) sleep(delay).then(() => run.child.kill('SIGKILL'));
    };
    const result = await run.done;
    world.sim.onRequest = undefined;
    this.mischief.endRun();
    for (const uuid of asked)
      history.note(uuid, `requested by a run that ended with ${result.signal ?? result.code}`);
    history.note(undefined, `${isQuiet ? 'quiet ' : ''}${args.join(' ')}: ${result.signal ?? result.code}`);
    return result;
  }

  #check() {
    return this.world.run(['status', '--check', '--json', '--out', this.world.out]);
  }
}

const openGaps = (json) => json?.gaps?.filter(({ final }) => !final) ?? [];
