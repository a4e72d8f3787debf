import type { IntegrityError, LostStreamError } from '@countersign/core';

/** Bounds memory. More are still refused when they are read, and `audit verify` still names them. */
const MAX_REPORTED = 10_000;

/** The streams that this process has found damaged. */
export class DamagedStreams {
  private lost: ReadonlyMap<string, LostStreamError> = new Map();
  private readonly reported = new Map<string, IntegrityError>();
  private listener: ((damage: IntegrityError) => void) | undefined;

  /** A stream that has lost events may look sound, or empty, so it must not be read at all. */
  lossOf(stream: string): LostStreamError | undefined {
    return this.lost.get(stream);
  }

  get losses(): LostStreamError[] {
    return [...this.lost.values()];
  }

  has(stream: string): boolean {
    return this.lost.has(stream) || this.reported.has(stream);
  }

  list(): IntegrityError[] {
    return [...new Map([...this.reported, ...this.lost]).values()];
  }

  /** Replaces the earlier losses, since a deletion can be taken back. */
  setLosses(losses: readonly LostStreamError[]): void {
    const news = losses.filter(({ stream }) => !this.has(stream));
    this.lost = new Map(losses.map((loss) => [loss.stream, loss]));
    for (const loss of news) this.listener?.(loss);
  }

  /** For damage that every read of the stream meets by itself. */
  report(damage: IntegrityError): void {
    if (this.has(damage.stream) || this.reported.size >= MAX_REPORTED) return;
    this.reported.set(damage.stream, damage);
    this.listener?.(damage);
  }

  /** The stream has been verified further, so whatever was reported no longer holds it back. */
  noteProgress(stream: string): void {
    this.reported.delete(stream);
  }

  /** Tells of each damaged stream once, beginning with those that are known already. */
  onFound(listener: (damage: IntegrityError) => void): void {
    this.listener = listener;
    for (const damage of this.list()) listener(damage);
  }
}
