import { BlockList, isIP } from 'node:net';

const LOOPBACK = ranges('127.0.0.0/8 ::1/128');
// 198.18.0.0/15 is left out: proxy apps answer every look-up with an address from it.
const NOT_PUBLIC = ranges(`
  0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.168.0.0/16
  224.0.0.0/3 ::/96 64:ff9b:1::/48 fc00::/7 fe80::/9 ff00::/8`);

/** `host` is an address or a URL's host name. */
export function isLoopback(host: string): boolean {
  return host === 'localhost' || contains(LOOPBACK, host);
}

/** Whether the host is this machine or on a private network, as far as shows without a look-up. */
export function isPrivate(host: string): boolean {
  return /(^|\.)(localhost|local|internal)\.?$/.test(host) || contains(NOT_PUBLIC, host);
}

function contains(list: BlockList, host: string): boolean {
  const address = host.replace(/^\[|\]$/g, '');
  return isIP(address) !== 0 && list.check(address, familyOf(address));
}

function ranges(text: string): BlockList {
  const list = new BlockList();
  for (const range of text.trim().split(/\s+/)) {
    const [address = '', prefix] = range.split('/');
    list.addSubnet(address, Number(prefix), familyOf(address));
  }
  return list;
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 6 ? 'ipv6' : 'ipv4';
}
