// Preloaded into a measured program: writes its peak memory, in kilobytes, to file descriptor 3.
const { existsSync, readFileSync, writeSync } = require('node:fs');

// On Linux, maxRSS starts at the peak of the parent process, which here holds the whole simulator.
const STATUS = '/proc/self/status';
const peak = () =>
  existsSync(STATUS)
    ? /VmHWM:\s*(\d+)/.exec(readFileSync(STATUS, 'utf8'))[1]
    : process.resourceUsage().maxRSS;

if (require('node:worker_threads').isMainThread) process.on('exit', () => writeSync(3, String(peak())));
