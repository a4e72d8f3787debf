import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Found } from './learned-secrets.ts';

/** How many of the latest tokens are recognised. The file is cut back to this when it holds twice as many. */
export const MAX_PRINTS = 4096;

/** A token is looked for by a checksum of its last characters, which can be rolled along a text. */
const TAIL_LENGTH = 16;
const LONG_WORD = new RegExp(`[!-~]{${TAIL_LENGTH}}[!-~]*`, 'g');
const LINE = /^(\d+) (\d+) ([0-9a-f]+) (read|write)$/gm;

/**
 * Keyed hashes of tokens, in a file. A target may hand a token back long after it was sent, when the process that held
 * it is gone. These let the next process, and any other on the same data folder, recognise it without holding it.
 */
export class TokenPrints {
  readonly #lengthsByChecksum = new Map<number, Set<number>>();
  readonly #isReadTokenByHash = new Map<string, boolean>();
  readonly #factor: number;
  #versionRead = '';

  constructor(
    private readonly file: string,
    private readonly hash: (text: string) => string,
  ) {
    this.#factor = Number.parseInt(hash('the factor of checksums').slice(0, 7), 16) | 1;
  }

  add(token: string, isReadToken: boolean): void {
    const hash = this.hash(token);
    if (token.length < TAIL_LENGTH || this.#isReadTokenByHash.has(hash)) return;
    let tail = 0;
    this.#roll(token.slice(-TAIL_LENGTH), (checksum) => (tail = checksum));
    try {
      mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
      // It begins its own line, in case the one before was cut off.
      const line = `\n${tail} ${token.length} ${hash} ${isReadToken ? 'read' : 'write'}`;
      appendFileSync(this.file, line, { mode: 0o600 });
    } catch {
      // Client credentials work without a writable folder, and this process knows the token itself.
    }
    this.read();
  }

  /** Takes up what any process has added. */
  read(): void {
    try {
      const { ino, size } = statSync(this.file, { throwIfNoEntry: false }) ?? {};
      if (size === undefined || this.#versionRead === `${ino} ${size}`) return;
      const lines = [...readFileSync(this.file, 'utf8').matchAll(LINE)];
      const latest = lines.slice(-MAX_PRINTS);
      this.#versionRead = `${ino} ${size}`;
      this.#lengthsByChecksum.clear();
      this.#isReadTokenByHash.clear();
      for (const [, checksum, length, hash = '', use] of latest) {
        const lengths = this.#lengthsByChecksum.get(Number(checksum)) ?? new Set<number>();
        this.#lengthsByChecksum.set(Number(checksum), lengths.add(Number(length)));
        this.#isReadTokenByHash.set(hash, use === 'read' || this.#isReadTokenByHash.get(hash) === true);
      }
      if (lines.length < 2 * MAX_PRINTS) return;
      const shorter = `${this.file}.${randomUUID()}`;
      writeFileSync(shorter, latest.map(([line]) => line).join('\n'), { mode: 0o600 });
      renameSync(shorter, this.file);
    } catch {
      // What was read before still holds.
    }
  }

  findIn(text: string): Found[] {
    const found: Found[] = [];
    if (this.#isReadTokenByHash.size === 0 || text.length < TAIL_LENGTH) return found;
    for (const { index, 0: word } of text.matchAll(LONG_WORD)) {
      this.#roll(word, (checksum, endInWord) => {
        const lengths = this.#lengthsByChecksum.get(checksum);
        if (!lengths) return;
        const end = index + endInWord;
        for (const start of [...lengths].map((length) => end - length).filter((at) => at >= 0)) {
          const isReadToken = this.#isReadTokenByHash.get(this.hash(text.slice(start, end)));
          if (isReadToken !== undefined) found.push({ start, end, isReadToken });
        }
      });
    }
    return found;
  }

  /** Visits each stretch of `TAIL_LENGTH` characters. */
  #roll(word: string, visit: (checksum: number, end: number) => void): void {
    let [sum, weightOfLeaving] = [0, 1];
    for (let at = 0; at < word.length; at++) {
      sum = (Math.imul(sum, this.#factor) + word.charCodeAt(at)) | 0;
      if (at < TAIL_LENGTH) weightOfLeaving = Math.imul(weightOfLeaving, this.#factor);
      else sum = (sum - Math.imul(weightOfLeaving, word.charCodeAt(at - TAIL_LENGTH))) | 0;
      if (at >= TAIL_LENGTH - 1) visit(sum >>> 2, at + 1);
    }
  }
}
