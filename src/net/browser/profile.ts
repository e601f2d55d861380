import { homedir } from 'node:os';
import { join } from 'node:path';
import type { BrowserContext } from 'playwright-core';
import { PplxError } from '../../base/errors.ts';
import { makeFolder, removeFile, removeFolder } from '../../base/files.ts';
import { shortHash } from '../../base/hash.ts';
import { Lock } from '../../base/lock.ts';
import type { WaitContext } from '../clock.ts';
import { browserFlags, SNAPS, snapOf } from './installed.ts';
import { browserProblem } from './problem.ts';

const RETRY_INTERVAL = 50;

/** A browser profile of ours. One command at a time has it, and can see when another waits for it. */
export class BrowserProfile {
  readonly folder: string;
  /** Also where it is for the browsers that the user may have had before. */
  readonly #everyFolder: string[];
  readonly #inUse: Lock;
  readonly #waiting: Lock;

  /** Logins whose account no probe has named yet share one profile. */
  static ofUser(stateFolder: string, userId: string | undefined, executable?: string): BrowserProfile {
    return new BrowserProfile(stateFolder, userId ? shortHash(userId) : 'unnamed', executable);
  }

  static forSigningIn(stateFolder: string, executable?: string): BrowserProfile {
    return new BrowserProfile(stateFolder, 'sign-in', executable);
  }

  private constructor(stateFolder: string, name: string, executable: string | undefined) {
    // A Snap may not open the hidden folders of the user's home, and the state folder is in one.
    const folderFor = (snap: string | undefined) =>
      snap
        ? join(homedir(), 'snap', snap, 'common/pplx-export', shortHash(stateFolder), name)
        : join(stateFolder, 'profiles', name);
    this.folder = folderFor(executable && snapOf(executable));
    this.#everyFolder = [this.folder, ...[undefined, ...SNAPS].map(folderFor)];
    this.#inUse = new Lock(join(stateFolder, 'locks', `${name}.lock`));
    this.#waiting = new Lock(join(stateFolder, 'locks', `${name}.waiting.lock`));
  }

  get isWanted(): boolean {
    if (!this.#waiting.tryAcquire()) return true;
    this.#waiting.release();
    return false;
  }

  async acquire({ clock, report, signal }: WaitContext): Promise<void> {
    if (!this.#inUse.tryAcquire()) {
      report({ type: 'queued', behind: 'the command that has the browser open' });
      await this.#waiting.hold(async () => {
        while (!this.#inUse.tryAcquire()) await clock.sleep(RETRY_INTERVAL, signal);
      }, signal);
    }
  }

  create(): void {
    makeFolder(this.folder);
    // A lock that was left under another host name makes the browser hang.
    removeFile(join(this.folder, 'SingletonLock'));
  }

  release(): void {
    this.#inUse.release();
  }

  /** The profile must have been acquired. */
  erase(): void {
    for (const folder of this.#everyFolder) removeFolder(folder);
  }

  /** The browser is driven through a pipe, and ends when that closes, even if this process is killed. */
  async launch(
    executablePath: string,
    origin: string,
    { headless, flags = [] }: { headless: boolean; flags?: string[] },
  ): Promise<BrowserContext> {
    const { chromium } = await import('playwright-core');
    this.create();
    try {
      return await chromium.launchPersistentContext(this.folder, {
        executablePath,
        headless,
        args: [...browserFlags(origin), ...flags],
        chromiumSandbox: true,
        viewport: null,
        acceptDownloads: false,
        serviceWorkers: 'block',
        // The command saves its work first, and then closes the browser itself.
        handleSIGINT: false,
        handleSIGTERM: false,
        handleSIGHUP: false,
      });
    } catch (cause) {
      throw new PplxError(`The browser ${executablePath} did not start: ${browserProblem(cause)}`, { cause });
    }
  }
}
