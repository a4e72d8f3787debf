import { createHash, createHmac } from 'node:crypto';
import { Refusal } from './refusal.ts';

export type Fields = Readonly<Record<string, unknown>>;

export const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function optionalText(fields: Fields, name: string): string | undefined {
  const value = fields[name] ?? undefined;
  if (value === undefined || typeof value === 'string') return value;
  throw new Refusal(`${name} must be text.`);
}

export function text(fields: Fields, name: string): string {
  const value = optionalText(fields, name);
  if (value === undefined) throw new Refusal(`${name} is missing.`);
  return value;
}

export const without = (fields: Fields, ...names: string[]): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([name]) => !names.includes(name)));

export const sha256 = (content: string): string => createHash('sha256').update(content).digest('hex');

/** Names what a file holds. */
export type VersionOf = (path: string, content: string | Buffer) => string;

/** Versions are recorded, so they are keyed with a secret that is not. Otherwise one would confirm a guess at a value. */
export const versionsKeyedBy =
  (secret: string): VersionOf =>
  (path, content) =>
    createHmac('sha256', `version of a file:${secret}`).update(`${path}\0`).update(content).digest('hex');

const sortKeys = (_key: string, value: unknown) =>
  isFields(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

/** The same for equal JSON, whatever the order of its keys. */
export const fingerprintOf = (value: unknown): string => sha256(JSON.stringify(value, sortKeys)).slice(0, 32);
