// Preloaded into the program: the disk behaves as some Windows drives do.
const fs = require('node:fs');

function failWith(code) {
  throw Object.assign(new Error(code), { code });
}

// A virtual drive, such as rclone's, cannot tell a real path.
if (process.env.DRIVE === 'virtual') fs.realpathSync.native = () => failWith('EISDIR');

// The root of an unplugged drive is missing, and is its own parent.
if (process.env.DRIVE === 'unplugged') {
  const { existsSync, realpathSync } = fs;
  const unlessRoot = (resolve) => (path) => (path === '/' ? failWith('ENOENT') : resolve(path));
  fs.existsSync = (path) => path !== '/' && existsSync(path);
  fs.realpathSync = Object.assign(unlessRoot(realpathSync), { native: unlessRoot(realpathSync.native) });
}
