// RFC 3986, part by part. No pattern here has two ways to match, so a long `data:` address takes linear time.
import { isIPv6 } from 'node:net';

const PARTS = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)([^#]*)#?([^]*)$/i;
const AUTHORITY = /^(?:[^@[\]]*@)?(?:\[([^\]]*)\]|[^@:[\]]*)(?::\d*)?$/;
const STRAY = /[^\w\-.~!$&'()*+,;=:@/?%]|%(?![\da-f]{2})/i;

function isAuthority(text: string): boolean {
  const [whole, address] = AUTHORITY.exec(text) ?? [];
  if (whole === undefined || STRAY.test(text.replace(/[[\]]/g, ''))) return false;
  return address === undefined || (isIPv6(address) && !address.includes('%'));
}

function isReference(text: string, needsScheme: boolean): boolean {
  const [, scheme, authority, path = '', query = '', fragment = ''] = PARTS.exec(text) ?? [];
  // Without a scheme, a colon in the first segment would be read as the end of one.
  if (scheme === undefined && (needsScheme || /^[^/:]*:/.test(path))) return false;
  return isAuthority(authority ?? '') && ![path, query, fragment].some((part) => STRAY.test(part));
}

export const isUri = (text: string): boolean => isReference(text, true);

export const isUriReference = (text: string): boolean => isReference(text, false);
