import { BlockList, isIP } from 'node:net';

// 198.18.0.0/15 is left out: proxy apps answer every look-up with an address from it.
const NOT_PUBLIC = `
  0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.168.0.0/16
  224.0.0.0/3 ::/96 64:ff9b:1::/48 fc00::/7 fe80::/9 ff00::/8`;

/** `host` is that of a parsed URL, which has only one spelling for each address. */
export function isLoopback(host: string): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(host);
}

/** Whether the host is this machine or on a private network, as far as shows without a look-up. */
export function isPrivate(host: string): boolean {
  const address = host.replace(/^\[|\]$/g, '');
  if (!isIP(address)) return /(^|\.)(localhost|local|internal)\.?$/.test(host);
  const ranges = new BlockList();
  for (const [, start = '', prefix] of NOT_PUBLIC.matchAll(/(\S+)\/(\d+)/g))
    ranges.addSubnet(start, Number(prefix), familyOf(start));
  return ranges.check(address, familyOf(address));
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 6 ? 'ipv6' : 'ipv4';
}
