import type { TimeOfDay } from '../syntax.ts';

export interface DailyJob {
  /** Letters, digits and dashes. A scheduler has one job of a name. */
  name: string;
  /** The script that it runs. */
  script: string;
  time: TimeOfDay;
}

/** One of the systems' own schedulers. It touches no job but the one that is named. */
export interface Scheduler {
  label: string;
  /** What the user should know about when it does not run. */
  caveat: string;
  /** Takes the place of an earlier job of that name. If it fails, that job stays as it was. */
  install(job: DailyJob): Promise<void>;
  remove(name: string): Promise<void>;
  has(name: string): Promise<boolean>;
}
