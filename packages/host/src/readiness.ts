import { BusUnavailableError, type Bus } from '@countersign/bus';
import type { Configuration } from '@countersign/config';
import {
  fail,
  messageOf,
  ok,
  passOverDamage,
  PROBES,
  type ProbeEvent,
  type Refusal,
  type Result,
} from '@countersign/core';
import type { Journal, LogReader } from '@countersign/log';
import { withDeadline, type RunningService } from '@countersign/process';
import { NOT_ACTIVE, type HeldConfiguration } from '@countersign/service';
import { ViewUnavailableError } from '@countersign/views';
import { requireSafeguards } from './safeguards.ts';

/** A silent store would otherwise hold a probe for as long as all its retries take. */
const PROBE_TIMEOUT_MS = 3000;
/** A balancer may give a probe only a second, and must not drop a process because the broker is silent. */
const BUS_ANSWER_MS = 250;

/** Whether this process can do its work now. */
export class Readiness {
  /** The journal whose change failed last, until it has written again. */
  private failedJournal: Journal | undefined;
  private probing: Promise<unknown> | undefined;
  private lastBusFault: Refusal | undefined;

  private readonly journals: Journal[] = [];
  private readonly followers: RunningService[] = [];

  constructor(
    private readonly reader: LogReader,
    private readonly configuration: HeldConfiguration,
    private readonly bus: Bus,
  ) {}

  /** The process is unready while this journal's key cannot sign. */
  signsWith(journal: Journal): void {
    this.journals.push(journal);
  }

  /** The process is unready while this service keeps failing to follow the log. */
  dependsOn<Follower extends RunningService>(follower: Follower): Follower {
    this.followers.push(follower);
    return follower;
  }

  noteOutage(journal: Journal): void {
    this.failedJournal = journal;
  }

  /** Gives the active configuration, or why the process cannot do all of its work. */
  async check(): Promise<Result<Configuration>> {
    const probed = await this.checkWithoutBus();
    const busFault = probed.ok ? await this.probeBus() : undefined;
    return busFault ? fail(busFault) : probed;
  }

  /** Whether the process can answer requests. They need only the store. */
  async checkWithoutBus(): Promise<Result<Configuration>> {
    const probed = await withDeadline(PROBE_TIMEOUT_MS, () => this.probeStore()).catch(() =>
      fail({ code: 'store_unavailable', message: 'The event store does not answer.' }),
    );
    const { newerRelease } = this.reader;
    if (newerRelease) return fail({ code: 'newer_release', message: newerRelease.message });
    const stalled = probed.ok ? this.findStall() : undefined;
    return stalled ? fail(stalled) : probed;
  }

  /**
   * The relay and the sweep also fail while the bus is away, which is reported as that. And all work goes on without a
   * view whose file is locked or whose disk is full, so a balancer must not drop the process for it.
   */
  private findStall(): Refusal | undefined {
    const stall = this.followers
      .map((follower) => follower.findStall?.())
      .find(
        (found) =>
          found && ![BusUnavailableError, ViewUnavailableError].some((kind) => found.error instanceof kind),
      );
    return (
      stall && { code: 'not_following', message: `${stall.name} keeps failing. The process's log says why.` }
    );
  }

  /** What is wrong with the bus. If it is slow to say, this gives its last answer. */
  recentBusFault(): Promise<Refusal | undefined> {
    return withDeadline(BUS_ANSWER_MS, () => this.probeBus()).catch(() => this.lastBusFault);
  }

  private async probeBus(): Promise<Refusal | undefined> {
    const message = await this.bus.reasonUnavailable();
    return (this.lastBusFault = message === undefined ? undefined : { code: 'bus_unavailable', message });
  }

  private async probeStore(): Promise<Result<Configuration>> {
    try {
      await this.probeLog();
      await this.probeWrites();
      const active = await this.configuration.active();
      return active ? ok(active) : fail({ code: 'configuration_inactive', message: NOT_ACTIVE });
    } catch (error) {
      return fail({ code: 'store_unavailable', message: messageOf(error) });
    }
  }

  private async probeLog(): Promise<void> {
    await requireSafeguards(this.reader);
    await Promise.all(this.journals.map((journal) => journal.signingKey()));
  }

  /**
   * After a failed append, tests whether the store takes writes again. Reads cannot show that, since a full disk
   * still reads well, and an unready process gets no work that would show it.
   */
  private async probeWrites(): Promise<void> {
    this.probing ??= this.failedJournal
      ?.record(PROBES, (): ProbeEvent[] => [{ type: 'StoreProbed', data: {} }])
      // Damaged probes show nothing, and must not keep the process from work that would.
      .catch(passOverDamage)
      .then(() => (this.failedJournal = undefined))
      .finally(() => (this.probing = undefined));
    await this.probing;
  }
}
