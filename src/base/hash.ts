export function sha256(content: string | Uint8Array): string {
  return process.getBuiltinModule('node:crypto').hash('sha256', content);
}

export async function sha256OfFile(path: string): Promise<string> {
  const hash = process.getBuiltinModule('node:crypto').createHash('sha256');
  for await (const chunk of process.getBuiltinModule('node:fs').createReadStream(path)) hash.update(chunk);
  return hash.digest('hex');
}
