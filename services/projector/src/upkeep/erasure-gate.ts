import { ErasureRefusedError, requireRightToErase } from '@countersign/erasure';
import type { ServiceContext } from '@countersign/service';

const ASKING_PAUSE_MS = 60_000;
const REMINDER_PAUSE_MS = 3_600_000;

/** Holds the projector's erasures back while the store refuses them. They carry on from their cursors afterwards. */
export class ErasureGate {
  private hasRight = false;
  private askAtMs = 0;
  private reportedAtMs: number | undefined;

  constructor(private readonly context: Pick<ServiceContext, 'reader' | 'logger' | 'world'>) {}

  /** Asks the store until it has said yes, so that an operator hears of a missing right before anything is due. */
  async confirmRight(): Promise<void> {
    if (this.hasRight) return;
    await requireRightToErase(this.context.reader);
    if (this.reportedAtMs !== undefined) this.context.logger.info({}, 'The projector may erase again.');
    this.hasRight = true;
    this.reportedAtMs = undefined;
  }

  async run(erase: () => Promise<void>): Promise<void> {
    const { logger, world } = this.context;
    if (world.nowMs() < this.askAtMs) return;
    try {
      if (this.reportedAtMs !== undefined) await this.confirmRight();
      await erase();
    } catch (error) {
      if (!(error instanceof ErasureRefusedError)) throw error;
      const nowMs = world.nowMs();
      this.hasRight = false;
      this.askAtMs = nowMs + ASKING_PAUSE_MS;
      if (nowMs < (this.reportedAtMs ?? -Infinity) + REMINDER_PAUSE_MS) return;
      this.reportedAtMs = nowMs;
      logger.error({}, `Retention is paused until the projector's account may erase. ${error.message}`);
    }
  }
}
