import { type Command, InvalidArgumentError } from 'commander';
import { lazily } from '../program.ts';

const HIGHEST_PORT = 65_535;

export function defineServing(program: Command): void {
  program
    .command('serve')
    .helpGroup('Read:')
    .description('read and search the archive in your browser (offline)')
    .option('--port <n>', 'the port on 127.0.0.1 (default: any free one)', parsePort)
    .option('--no-open', 'print the address without opening a browser')
    .action(lazily(() => import('../commands/serve.ts')));
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= HIGHEST_PORT) return Number(text);
  throw new InvalidArgumentError(`Give a port from 0 to ${HIGHEST_PORT}.`);
}
