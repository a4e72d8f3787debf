import type { CredentialPrint } from '@countersign/core';
import { decodingsOf } from './decodings.ts';
import type { Found } from './learned-secrets.ts';

/** How many of the latest credentials are recognised. */
export const MAX_PRINTS = 4096;

/** A credential is looked for by a checksum of its last characters, which can be rolled along a text. */
const TAIL_LENGTH = 16;
const PRINTABLE = new RegExp(`^[!-~]{${TAIL_LENGTH},}$`);
const LONG_WORD = new RegExp(`[!-~]{${TAIL_LENGTH}}[!-~]*`, 'g');

/** Where all processes keep their prints. */
export interface SharedPrints {
  record(print: CredentialPrint): Promise<void>;
  readNew(limit: number, isUrgent: boolean): Promise<readonly CredentialPrint[]>;
}

const keyOf = ({ hash, isReadToken }: Pick<CredentialPrint, 'hash' | 'isReadToken'>) =>
  `${hash} ${isReadToken}`;

/**
 * A target may hand a credential to a process that never held it: on another host, or after a restart. So a print of
 * each is recorded before it is sent, by which any process recognises it.
 */
export class CredentialPrints {
  /** Oldest first. */
  readonly #latest = new Map<string, CredentialPrint>();
  readonly #recording = new Map<string, Promise<void>>();
  #lengthsByChecksum = new Map<number, Set<number>>();
  readonly #factor: number;

  constructor(
    private readonly shared: SharedPrints | undefined,
    private readonly hash: (text: string) => string,
  ) {
    this.#factor = this.#numberFrom('the factor of checksums') | 1;
  }

  get isShared(): boolean {
    return this.shared !== undefined;
  }

  /** Resolves once every process can learn of it. */
  async share(credential: string, isReadToken: boolean): Promise<void> {
    const { shared } = this;
    if (!shared || !PRINTABLE.test(credential)) return;
    const hash = this.hash(credential);
    const key = keyOf({ hash, isReadToken });
    if (this.#latest.has(key)) return;
    const record = async () => {
      await this.read(false);
      if (this.#latest.has(key)) return;
      let tail = 0;
      this.#roll(credential.slice(-TAIL_LENGTH), (checksum) => (tail = checksum));
      const print = { hash, checksum: this.#masked(tail, hash), length: credential.length, isReadToken };
      await shared.record(print);
      this.#keep([print]);
    };
    if (!this.#recording.has(key))
      this.#recording.set(
        key,
        record().finally(() => this.#recording.delete(key)),
      );
    await this.#recording.get(key);
  }

  /** Takes up what any process has recorded. Without `isUrgent`, that may leave out the last moments. */
  async read(isUrgent: boolean): Promise<void> {
    this.#keep((await this.shared?.readNew(MAX_PRINTS, isUrgent)) ?? []);
  }

  /** The stretches may overlap, and are in no order. */
  findIn(text: string): Found[] {
    const found: Found[] = [];
    if (this.#latest.size === 0 || text.length < TAIL_LENGTH) return found;
    for (const decoding of decodingsOf(text))
      for (const { index, 0: word } of decoding.text.matchAll(LONG_WORD))
        this.#roll(word, (checksum, end) => {
          const lengths = this.#lengthsByChecksum.get(checksum);
          if (!lengths) return;
          for (const length of lengths) {
            const print = length <= end && this.#printOf(word.slice(end - length, end));
            if (!print) continue;
            found.push({
              start: decoding.placeOf(index + end - length, Math.floor),
              end: decoding.placeOf(index + end, Math.ceil),
              isReadToken: print.isReadToken,
            });
          }
        });
    return found;
  }

  #printOf(text: string): CredentialPrint | undefined {
    const hash = this.hash(text);
    return (
      this.#latest.get(keyOf({ hash, isReadToken: true })) ??
      this.#latest.get(keyOf({ hash, isReadToken: false }))
    );
  }

  #keep(prints: readonly CredentialPrint[]): void {
    const unknown = prints.filter((print) => !this.#latest.has(keyOf(print)));
    if (unknown.length === 0) return;
    for (const print of unknown)
      this.#latest.set(keyOf(print), { ...print, checksum: this.#masked(print.checksum, print.hash) });
    for (const key of [...this.#latest.keys()].slice(0, -MAX_PRINTS)) this.#latest.delete(key);
    this.#lengthsByChecksum = new Map();
    for (const { checksum, length } of this.#latest.values())
      this.#lengthsByChecksum.set(
        checksum,
        (this.#lengthsByChecksum.get(checksum) ?? new Set<number>()).add(length),
      );
  }

  /** A bare checksum would tell readers of the log something of the credential. Masking it twice gives it back. */
  #masked(checksum: number, hash: string): number {
    return checksum ^ this.#numberFrom(`the mask of ${hash}`);
  }

  #numberFrom(text: string): number {
    return Number.parseInt(this.hash(text).slice(0, 8), 16) >>> 2;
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
