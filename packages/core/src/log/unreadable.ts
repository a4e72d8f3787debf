import { isJsonObject } from '../values/json.ts';
import { FORMAT_VERSION, hashEvent, type SignedEvent } from './event.ts';

const UNREADABLE = 'Unreadable';
export const NOT_AN_EVENT = 'it is not a Countersign event';

const isText = (value: unknown) => typeof value === 'string';
const isTextOrNull = (value: unknown) => value === null || isText(value);

/** Whether every field has its type. That says nothing of who wrote it. */
export const hasEventForm = (value: unknown): value is SignedEvent =>
  isJsonObject(value) &&
  Number.isSafeInteger(value.format) &&
  Number.isSafeInteger(value.revision) &&
  Number.isSafeInteger(value.timeMs) &&
  isText(value.logId) &&
  isText(value.stream) &&
  isText(value.id) &&
  isText(value.type) &&
  isText(value.keyId) &&
  isText(value.signature) &&
  isTextOrNull(value.previousHash) &&
  isTextOrNull(value.payloadHash) &&
  isJsonObject(value.data);

/**
 * Stands for a record that is not an event, so that readers of the whole log can pass it. No key verifies it, and it
 * holds nothing of the record, which may be private.
 */
export const unreadableEvent = (stream: string, revision: number): SignedEvent => ({
  format: FORMAT_VERSION,
  logId: '',
  stream,
  revision,
  id: `unreadable:${stream}:${revision}`,
  type: UNREADABLE,
  timeMs: 0,
  keyId: '',
  previousHash: null,
  data: {},
  payloadHash: null,
  signature: 'A'.repeat(86),
});

export const isUnreadable = ({ type, keyId }: SignedEvent): boolean => type === UNREADABLE && keyId === '';

/** Empty if the event has no hash: JSON can hold what has no canonical form, such as the number 1e999. */
export function hashUnverified(event: SignedEvent): string {
  try {
    return hashEvent(event);
  } catch {
    return '';
  }
}
