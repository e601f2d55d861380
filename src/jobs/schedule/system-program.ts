/** Runs a program of the operating system, found on the `PATH`. No shell reads its arguments. */
import { execFile } from 'node:child_process';
import { PplxError } from '../../base/errors.ts';
import { oneLine } from '../../base/text.ts';
import { MINUTE } from '../../base/time.ts';

interface RunOptions {
  /** Like `output`, a letter for each byte, so that text in any encoding passes through unchanged. */
  input?: string;
  variables?: Record<string, string>;
}

export interface Outcome {
  output: string;
  /** Undefined when it succeeded. */
  failure: string | undefined;
}

export function tryProgram(program: string, args: string[], options: RunOptions = {}): Promise<Outcome> {
  const env = { ...process.env, ...options.variables };
  return new Promise((resolve) => {
    const settings = { env, encoding: 'buffer', timeout: MINUTE, windowsHide: true } as const;
    const { stdin } = execFile(program, args, settings, (error, output, errors) => {
      const cause =
        error?.code === 'ENOENT' ? 'it is not installed' : `it ended with ${error?.code ?? error?.signal}`;
      const failure = error ? oneLine(errors.toString(), 300) || cause : undefined;
      resolve({ output: output.toString('latin1'), failure });
    });
    // A program may end without reading its input.
    stdin?.on('error', () => {}).end(options.input, 'latin1');
  });
}

export async function succeeds(program: string, args: string[], options?: RunOptions): Promise<boolean> {
  return !(await tryProgram(program, args, options)).failure;
}

export async function runProgram(program: string, args: string[], options?: RunOptions): Promise<void> {
  const { failure } = await tryProgram(program, args, options);
  if (failure) throw new PplxError(`\`${[program, ...args].join(' ')}\` failed: ${failure}`);
}
