import manifest from '../../../package.json' with { type: 'json' };
import { EXIT, needsSignIn, PplxError } from '../../base/errors.ts';
import { type Check, Doctor } from '../../jobs/doctor/doctor.ts';
import type { Context } from '../context.ts';

const COLUMN = 9;

class FailedChecksError extends PplxError {
  override readonly exitCode: number;

  constructor(failed: Check[], errors: unknown[]) {
    super(`Failed: ${failed.map(({ name }) => name).join(', ')}.`);

    this.exitCode = errors.some(needsSignIn) ? EXIT.signIn : EXIT.fatal;
  }
}

export async function run(context: Context): Promise<void> {
  const doctor = new Doctor(context.archive, context.signal);
  const checks = await doctor.examine();
  const failed = checks.filter(({ status }) => status === 'failed');
  const report = {
    version: manifest.version,
    ok: failed.length === 0,
    checks: checks.map(({ name, status, summary, remedy }) => ({ name, status, summary, remedy })),
    unknown_types: doctor.unknownTypes,
    shapes: doctor.shapes,
  };
  context.print(report, () => checks.flatMap(checkLines));
  if (failed.length > 0) throw new FailedChecksError(failed, doctor.errors);
}

function checkLines({ name, status, summary, detail, remedy }: Check): string[] {
  const line = `${status.padEnd(COLUMN)}${name.padEnd(COLUMN)}${detail ?? summary}`;
  return remedy ? [line, `${' '.repeat(2 * COLUMN)}${remedy}`] : [line];
}
