import { readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent, writePrivately } from './own-files.ts';

export interface Outcome {
  readonly outcome: 'done' | 'none' | 'unknown';
  readonly result?: object;
}

/** A file that an edit was about to change. */
export interface NotedFile {
  readonly path: string;
  /** From just before the start. */
  readonly stamp: string;
  /** The version that the reviewed edit leaves, if the review stood for the whole file. */
  readonly expected?: string | null;
  readonly isHidden?: boolean;
}

/** What one run of the hook leaves for later runs about a proposal. It holds fingerprints, and none of the input. */
export interface Note {
  readonly id: string;
  /** How a repeat of the call, or the report of its end, is recognised. The surest comes first. */
  readonly marks: readonly string[];
  readonly action: string;
  readonly isSubagent: boolean;
  readonly timeMs: number;
  readonly files?: readonly NotedFile[];
  /** To tell the model once the call has ended. */
  readonly forModel?: string;
  /** Known, but not yet taken by the server. */
  readonly report?: Outcome;
}

/**
 * `held-PID`: that process waits for the decision. `waiting`: the model was told to repeat the call. `started`: the
 * agent was told to go ahead. `overdue`: reported as unknown, and a late report may still come.
 * `ended`: the outcome is known, and being sent.
 */
export type Stage = `held-${number}` | 'waiting' | 'started' | 'overdue' | 'ended';

export type FiledNote = Note & { readonly stage: Stage };

/** The notes of one session. Hooks run side by side, so each note is a file, and a rename decides who gets it. */
export class Notes {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  #fileOf(id: string, stage: Stage): string {
    return join(this.#folder, `${encodeURIComponent(id)}.${stage}.note`);
  }

  /** Newest first. */
  list(): FiledNote[] {
    const names = ifPresent(() => readdirSync(this.#folder)) ?? [];
    return names
      .filter((name) => name.endsWith('.note'))
      .flatMap((name) => {
        const note = ifPresent(() => JSON.parse(readFileSync(join(this.#folder, name), 'utf8')) as Note);
        return note ? [{ ...note, stage: name.split('.').at(-2) as Stage }] : [];
      })
      .sort((one, other) => other.timeMs - one.timeMs);
  }

  write(note: Note, stage: Stage): FiledNote {
    writePrivately(this.#fileOf(note.id, stage), JSON.stringify(note));
    return { ...note, stage };
  }

  /** Undefined if another run moved it first. */
  move(note: FiledNote, stage: Stage): FiledNote | undefined {
    return ifPresent(() => {
      renameSync(this.#fileOf(note.id, note.stage), this.#fileOf(note.id, stage));
      return { ...note, stage };
    });
  }

  /** Moves the newest of the notes that has the surest of the marks. */
  take(notes: readonly FiledNote[], marks: readonly string[], stage: Stage): FiledNote | undefined {
    for (const mark of marks)
      for (const note of notes) {
        const taken = note.marks.includes(mark) && this.move(note, stage);
        if (taken) return taken;
      }
    return undefined;
  }

  remove({ id, stage }: FiledNote): void {
    rmSync(this.#fileOf(id, stage), { force: true });
  }
}

/** Whether the call was never started, and no hook is waiting for it now. */
export function isLeftWaiting({ stage }: FiledNote): boolean {
  if (!stage.startsWith('held-')) return stage === 'waiting';
  try {
    process.kill(Number(stage.slice('held-'.length)), 0);
    return false;
  } catch {
    return true;
  }
}
