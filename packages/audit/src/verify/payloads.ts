import { isLedger, isReachedBy, operationIdOfStream, reasonGivenBy, type Erased } from '@countersign/core';
import { pace } from '@countersign/process';
import { ScratchMap } from '../scratch.ts';
import { lacksPayload, type Entry } from '../source.ts';
import { placeOf, type Findings, type Place } from './findings.ts';

const MISSING = 'Its private payload is missing, and no erasure is recorded for it.';

/** Matches each missing payload with the erasure that explains it, which comes later in its stream. */
export class MissingPayloads {
  private readonly unexplained = new ScratchMap<{ type: string; place: Place }[]>();

  constructor(
    private readonly hasPayloads: boolean,
    private readonly findings: Findings,
  ) {}

  /**
   * `held` lists the types of the stream's events that still have a payload. Returns that list as it is after this
   * entry.
   */
  add(entry: Entry, held: readonly string[]): readonly string[] {
    const { stream, type, data } = entry.event;
    if (type === 'PayloadsErased') return this.explain(stream, data.erased as Erased, held);
    if (type === 'ReasonErased') this.explain(`${stream} ${data.id as string}`, 'all', []);
    // A ledger may go once the next has replaced it.
    if (isLedger(entry.event)) this.unexplained.delete(stream);
    const reason = reasonGivenBy(entry.event);
    const key = reason === undefined ? stream : `${stream} ${reason}`;
    const isErasable = operationIdOfStream(stream) !== undefined;
    if (!lacksPayload(entry))
      return isErasable && entry.payload && !held.includes(type) ? [...held, type] : held;
    if (!this.hasPayloads) this.findings.gap('no_payloads');
    else if (!isErasable && reason === undefined && !isLedger(entry.event))
      this.findings.fault('payload_missing', placeOf(entry), MISSING);
    else this.unexplained.set(key, [...(this.unexplained.get(key) ?? []), { type, place: placeOf(entry) }]);
    return held;
  }

  private explain(stream: string, erased: Erased, held: readonly string[]): readonly string[] {
    const missing = this.unexplained.get(stream) ?? [];
    const left = missing.filter(({ type }) => !isReachedBy(erased, type));
    if (left.length > 0) this.unexplained.set(stream, left);
    else this.unexplained.delete(stream);
    this.findings.counts.erasures++;
    this.findings.counts.erasedPayloads += missing.length - left.length;
    if (held.some((type) => isReachedBy(erased, type))) this.findings.gap('erasure_unfinished');
    return held.filter((type) => !isReachedBy(erased, type));
  }

  async finish(): Promise<void> {
    for (const [, missing] of this.unexplained.entries()) {
      for (const { place } of missing) this.findings.fault('payload_missing', place, MISSING);
      await pace();
    }
  }

  close(): void {
    this.unexplained.close();
  }
}
