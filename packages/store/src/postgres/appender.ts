import { setImmediate as nextTurn } from 'node:timers/promises';
import type { StoredEvent } from '@countersign/core';
import type { Rollback, Rollbacks } from './rollbacks.ts';
import type { PostgresServer } from './server.ts';

/** The subject under which appends are announced. */
export const APPENDED = 'log';
/** Every other writer waits while a commit is made, so one takes on no more appends once it holds this many characters. */
const MAX_COMMIT_LENGTH = 1_000_000;

type Runs = readonly (readonly StoredEvent[])[];

interface WaitingAppend {
  readonly runs: Runs;
  readonly resolve: (result: 'appended' | 'conflict') => void;
  readonly reject: (error: unknown) => void;
}

interface Outcome {
  /** The indexes of the appends that met a conflict. */
  readonly conflicts: readonly number[];
  readonly head: number;
  readonly headId: string | null;
  readonly rollback: Rollback | null;
}

/** The arrays that `write_runs` in `tables.ts` takes. */
class Commit {
  readonly appends: WaitingAppend[] = [];
  length = 0;
  readonly runs = {
    appends: [] as number[],
    streams: [] as string[],
    revisions: [] as number[],
    ends: [] as number[],
  };
  readonly events = { ids: [] as string[], bodies: [] as string[], privates: [] as (string | null)[] };

  add(append: WaitingAppend): void {
    const { runs, events } = this;
    for (const run of append.runs) {
      if (!run[0]) continue;
      for (const { event, payload } of run) {
        const [body, text] = [JSON.stringify(event), payload ? JSON.stringify(payload) : null];
        events.ids.push(event.id);
        events.bodies.push(body);
        events.privates.push(text);
        this.length += body.length + (text?.length ?? 0);
      }
      runs.appends.push(this.appends.length);
      runs.streams.push(run[0].event.stream);
      runs.revisions.push(run[0].event.revision);
      runs.ends.push(events.ids.length);
    }
    this.appends.push(append);
  }
}

/** Appends that are made while a commit is under way share the next one, and so one round trip and one flush. */
export class Appender {
  private readonly waiting: WaitingAppend[] = [];
  private committing: Promise<void> | undefined;

  constructor(
    private readonly server: PostgresServer,
    private readonly rollbacks: Rollbacks,
  ) {}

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
        const { conflicts } = await this.write(commit);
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

  private async write({ runs, events }: Commit): Promise<Outcome> {
    const { announcements } = this.server;
    const check = this.rollbacks.begin();
    const rows = await this.server.query<[Outcome]>(
      'CALL countersign.append($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)',
      [
        ...check.values,
        ...[
          runs.appends,
          runs.streams,
          runs.revisions,
          runs.ends,
          events.ids,
          events.bodies,
          events.privates,
        ],
        announcements.channel,
        `${APPENDED} ${announcements.sender}`,
      ],
      'append',
    );
    const [outcome] = rows[0] as [Outcome];
    const { rollback, head, headId } = outcome;
    check.end(rollback, headId === null ? undefined : { position: head, id: headId });
    if (rollback) this.rollbacks.forget();
    announcements.tell(APPENDED);
    return outcome;
  }
}
