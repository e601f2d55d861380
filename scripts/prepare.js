// Builds the programs after an install from source.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// A global install from git runs this script without the development dependencies.
if (!existsSync('node_modules/esbuild')) {
  execSync('npm ci --global=false --prefix . --include=dev --ignore-scripts', { stdio: 'inherit' });
}
await import('./build.js');
