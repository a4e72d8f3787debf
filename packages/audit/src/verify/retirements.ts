import { isoTime, keyIdsBehind, messageOf, replacedKeyIds, TRUST } from '@countersign/core';
import type { Keyring, Recorded, SignedEvent, TrustEvent } from '@countersign/core';
import type { Entry } from '../source.ts';
import { placeOf, type Findings, type Place } from './findings.ts';

/** Follows the log's retirements of keys, and reports what a key signed after its own. */
export class Retirements {
  private trust = TRUST.kind.initial;
  /** How many signatures each replaced key has made. */
  private readonly counts: Map<string, number>;

  constructor(
    private readonly keyring: Keyring,
    private readonly findings: Findings,
  ) {
    this.counts = new Map(replacedKeyIds(keyring).map((keyId) => [keyId, 0]));
  }

  isVoid(event: SignedEvent): boolean {
    return keyIdsBehind(event).some((keyId) => this.isRetired(keyId));
  }

  private isRetired(keyId: string): boolean {
    return this.trust.retiredAt.has(keyId);
  }

  /** Whether the key of a validly signed event or seal was still in force. If it was not, this reports the fault. */
  checkKeyInForce(event: SignedEvent, place: Place): boolean {
    const { keyId, type } = event;
    const count = this.counts.get(keyId);
    if (count !== undefined) this.counts.set(keyId, count + 1);
    if (!this.isVoid(event)) return true;
    const signer = this.keyring.keys.get(keyId)?.signer ?? '';
    const message = this.isRetired(keyId)
      ? `This ${type} was signed with the ${signer} key ${keyId} after that key was retired, so it is void.`
      : `This ${type} was appended together with an event of a retired key, so it is void too.`;
    this.findings.fault('retired_key', place, message);
    return false;
  }

  /** Follows the `trust` stream. Call it only for an event that passed `checkKeyInForce`. */
  note(entry: Entry): void {
    if (entry.event.stream !== TRUST.name) return;
    const event = entry.event as unknown as Recorded<TrustEvent>;
    try {
      this.trust = TRUST.kind.evolve(this.trust, event);
      const when = { number: entry.number, time: isoTime(event.timeMs) };
      if (event.type === 'StreamSetAside') this.findings.setAside.push({ ...when, ...event.data });
      if (event.type === 'MissingRowsAccepted')
        this.findings.setAside.push({ ...when, missingRows: event.data.count, reason: event.data.reason });
    } catch (error) {
      this.findings.fault('broken_lifecycle', placeOf(entry), `It is signed, but ${messageOf(error)}.`);
    }
  }

  finish(): void {
    for (const [keyId, count] of this.counts)
      if (!this.isRetired(keyId)) this.findings.gap('retirement_unknown', count);
  }
}
