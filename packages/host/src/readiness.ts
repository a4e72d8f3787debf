import { setTimeout as sleep } from 'node:timers/promises';
import type { Bus } from '@countersign/bus';
import { messageOf, PROBES, type ProbeEvent, type Refusal } from '@countersign/core';
import type { Journal, LogReader } from '@countersign/log';
import { NOT_ACTIVE, type HeldConfiguration } from '@countersign/service';
import { requireSafeguards } from './safeguards.ts';

/** A silent store would otherwise hold a probe for as long as all its retries take. */
const PROBE_TIMEOUT_MS = 3000;

type Ready = { readonly status: 'ready'; readonly configuration: string };

/** Whether this process can do its work now. */
export class Readiness {
  /** The journal whose change failed last, until it has written again. */
  private doubted: Journal | undefined;
  private probing: Promise<unknown> | undefined;

  private readonly journals: Journal[] = [];

  constructor(
    private readonly reader: LogReader,
    private readonly configuration: HeldConfiguration,
    private readonly bus: Bus,
  ) {}

  /** The process is unready while this journal's key cannot sign. */
  signsWith(journal: Journal): void {
    this.journals.push(journal);
  }

  doubt(journal: Journal): void {
    this.doubted = journal;
  }

  async check(): Promise<Ready | Refusal> {
    const active = await Promise.race([
      this.probeLog()
        .then(() => this.probeWrites())
        .then(() => this.configuration.active())
        .catch(messageOf),
      sleep(PROBE_TIMEOUT_MS, 'The event store does not answer.', { ref: false }),
    ]);
    if (typeof active === 'string') return { code: 'store_unavailable', message: active };
    if (!active) return { code: 'configuration_inactive', message: NOT_ACTIVE };
    const busFault = await this.bus.findFault();
    return busFault
      ? { code: 'bus_unavailable', message: busFault }
      : { status: 'ready', configuration: active.hash };
  }

  private async probeLog(): Promise<void> {
    await requireSafeguards(this.reader);
    await Promise.all(this.journals.map((journal) => journal.signingKey()));
  }

  /** A full disk still reads well, and an unready process is sent no work that would show it has recovered. */
  private async probeWrites(): Promise<void> {
    this.probing ??= this.doubted
      ?.change(PROBES, (): ProbeEvent[] => [{ type: 'StoreProbed', data: {} }])
      .then(() => (this.doubted = undefined))
      .finally(() => (this.probing = undefined));
    await this.probing;
  }
}
