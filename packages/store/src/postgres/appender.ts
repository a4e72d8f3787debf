import { setImmediate as nextTurn } from 'node:timers/promises';
import type { SignedEvent, StoredEvent } from '@countersign/core';

/** Every other writer waits while a commit is made, so one takes on no more appends once it holds this many characters. */
const MAX_COMMIT_LENGTH = 1_000_000;

type Runs = readonly (readonly StoredEvent[])[];

interface WaitingAppend {
  readonly runs: Runs;
  readonly resolve: (result: 'appended' | 'conflict') => void;
  readonly reject: (error: unknown) => void;
}

export class Commit {
  readonly appends: WaitingAppend[] = [];
  readonly events: SignedEvent[] = [];
  length = 0;
  private readonly runs: { append: number; first: SignedEvent; end: number }[] = [];
  private readonly bodies: string[] = [];
  private readonly privates: string[] = [];

  add(append: WaitingAppend): void {
    for (const run of append.runs) {
      for (const { event, payload } of run) {
        const [body, text] = [JSON.stringify(event), payload ? JSON.stringify(payload) : ''];
        this.events.push(event);
        this.bodies.push(body);
        this.privates.push(text);
        this.length += body.length + text.length;
      }
      if (run[0])
        this.runs.push({ append: this.appends.length, first: run[0].event, end: this.events.length });
    }
    this.appends.push(append);
  }

  /** The arrays that `write_runs` in `tables.ts` takes. Those of JSON go as lines, which need no escaping. */
  get columns(): unknown[] {
    const { runs } = this;
    return [
      runs.map(({ append }) => append),
      runs.map(({ first }) => first.stream),
      runs.map(({ first }) => first.revision),
      runs.map(({ end }) => end),
      this.events.map(({ id }) => id),
      this.bodies.join('\n'),
      this.privates.join('\n'),
    ];
  }
}

/** Appends that are made while a commit is under way share the next one, and so one round trip and one flush. */
export class Appender {
  private readonly waiting: WaitingAppend[] = [];
  private committing: Promise<void> | undefined;

  /** `write` gives the indexes of the appends that met a conflict. */
  constructor(private readonly write: (commit: Commit) => Promise<readonly number[]>) {}

  append(runs: Runs): Promise<'appended' | 'conflict'> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ runs, resolve, reject });
      this.committing ??= this.commitAll();
    });
  }

  async whenIdle(): Promise<void> {
    await this.committing;
  }

  private async commitAll(): Promise<void> {
    while (this.waiting.length > 0) {
      await nextTurn();
      const commit = new Commit();
      try {
        for (let next; commit.length < MAX_COMMIT_LENGTH && (next = this.waiting[0]); this.waiting.shift())
          commit.add(next);
        const conflicts = await this.write(commit);
        commit.appends.forEach(({ resolve }, index) =>
          resolve(conflicts.includes(index) ? 'conflict' : 'appended'),
        );
      } catch (error) {
        // Those that came meanwhile would take as long again to meet the same outage.
        for (const { reject } of [...commit.appends, ...this.waiting.splice(0)]) reject(error);
      }
    }
    this.committing = undefined;
  }
}
