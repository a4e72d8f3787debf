import { hash } from 'node:crypto';

export const sha256 = (text) => hash('sha256', text, 'hex');

/** RFC 8785, for values that came out of JSON. It is written again here so that it can disagree. */
export function canonical(value) {
  if (value === null || typeof value !== 'object') return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(canonical).join(',')}]`;
  const members = Object.keys(value).sort();
  return `{${members.map((name) => `${JSON.stringify(name)}:${canonical(value[name])}`).join(',')}}`;
}
