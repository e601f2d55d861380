// Preloaded into the program: kills it just before the Nth change under a folder takes effect.
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');

let writesLeft = Number(process.env.KILL_AT_WRITE);

for (const name of ['renameSync', 'rmSync']) {
  const original = fs[name];
  fs[name] = (path, ...rest) => {
    if (path.startsWith(process.env.KILL_UNDER) && fs.existsSync(path) && --writesLeft === 0) {
      process.kill(process.pid, 'SIGKILL');
    }
    return original(path, ...rest);
  };
}
syncBuiltinESMExports();
