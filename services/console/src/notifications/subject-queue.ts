import type { Subject } from './subjects.ts';

const MAX_PROPOSALS = 100_000;

/**
 * The subjects that one channel has yet to look at. It is kept only in memory, since `findSubjects` can find them all
 * again.
 */
export class SubjectQueue {
  /** Stops and incidents never wait behind a flood of proposals. */
  private readonly urgent = new Map<string, { subject: Subject; atMs: number }>();
  private readonly proposals = new Map<string, { subject: Subject; atMs: number }>();
  private isIncomplete = true;

  add(subject: Subject, atMs = 0): void {
    const entries = subject.kind === 'proposal' ? this.proposals : this.urgent;
    const known = entries.get(subject.id);
    if (known) known.atMs = Math.min(known.atMs, atMs);
    else if (entries.size < MAX_PROPOSALS) entries.set(subject.id, { subject, atMs });
    else this.isIncomplete = true;
  }

  makeAllDue(): void {
    for (const entry of [...this.urgent.values(), ...this.proposals.values()]) entry.atMs = 0;
  }

  takeDue(nowMs: number): Subject | undefined {
    for (const entries of [this.urgent, this.proposals]) {
      for (const { subject, atMs } of entries.values()) {
        if (atMs <= nowMs && entries.delete(subject.id)) return subject;
      }
    }
    return undefined;
  }

  markIncomplete(): void {
    this.isIncomplete = true;
  }

  /** Fills the queue from a search: at the start, and again once there is room for subjects that had to be dropped. */
  async fillIfIncomplete(search: () => AsyncIterable<Subject>): Promise<void> {
    if (!this.isIncomplete || this.proposals.size > MAX_PROPOSALS / 2) return;
    this.isIncomplete = false;
    try {
      for await (const subject of search()) this.add(subject);
    } catch (error) {
      this.isIncomplete = true;
      throw error;
    }
  }
}
