import { setTimeout as sleep } from 'node:timers/promises';
import type { Bus } from '@countersign/bus';
import { messageOf, PROBES, type ProbeEvent, type Refusal } from '@countersign/core';
import { NOT_ACTIVE, type HeldConfiguration, type Journal } from '@countersign/runtime';

/** A silent store would otherwise hold a probe for as long as all its retries take. */
const PROBE_TIMEOUT_MS = 3000;

type Ready = { readonly status: 'ready'; readonly configuration: string };

/** Whether this process can do its work now. */
export class Readiness {
  /** The journal whose change failed last, until it has written again. */
  private doubted: Journal | undefined;
  private probing: Promise<unknown> | undefined;

  constructor(
    private readonly configuration: HeldConfiguration,
    private readonly bus: Bus,
  ) {}

  doubt(journal: Journal): void {
    this.doubted = journal;
  }

  async check(): Promise<Ready | Refusal> {
    const active = await Promise.race([
      this.probeWrites()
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

  /** A full disk still reads well, and an unready process is sent no work that would show it has recovered. */
  private async probeWrites(): Promise<void> {
    this.probing ??= this.doubted
      ?.change(PROBES, (): ProbeEvent[] => [{ type: 'StoreProbed', data: {} }])
      .then(() => (this.doubted = undefined))
      .finally(() => (this.probing = undefined));
    await this.probing;
  }
}
