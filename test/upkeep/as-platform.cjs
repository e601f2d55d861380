// Preloaded into the program: it takes this machine for another system.
// Node 20's SQLite picks its binary by the platform, so it is loaded first.
if (!process.versions.sqlite) require('libsql');
Object.defineProperty(process, 'platform', { value: process.env.AS_PLATFORM });
