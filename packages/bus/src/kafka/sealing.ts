// Both ends of a sealed call, which the proposer and the client library share. The manual has the format.
import { randomUUID } from 'node:crypto';
import { InputError } from '@countersign/core';
import { CompactEncrypt, compactDecrypt } from 'jose';
import { UnreadableMessageError } from './framing.ts';

const REQUEST_HEADER = { alg: 'ECDH-ES', enc: 'A256GCM' };
const ANSWER_HEADER = { alg: 'dir', enc: 'A256GCM' };
/** In base64, with its header, this still fits a message of a broker's default size. */
const PART_BYTES = 700_000;
export const ANSWER_KEY_BYTES = 32;
/** The status of an answer which says only that the call was taken, and that another answer will follow. */
export const TAKEN = 202;

/** An X25519 key as a JWK. Only the proposer has `d`. */
export interface SealingKey {
  readonly kty: 'OKP';
  readonly crv: 'X25519';
  readonly kid: string;
  readonly x: string;
  readonly d?: string;
}

/** What HTTP would have answered. */
export interface Answer {
  readonly status: number;
  readonly body?: object;
}

/** Compression is refused: it could be a bomb, and a sealed text's length would then hint at its content. */
const allowing = ({ alg, enc }: typeof REQUEST_HEADER) => ({
  keyManagementAlgorithms: [alg],
  contentEncryptionAlgorithms: [enc],
  maxDecompressedLength: 0,
});

/** Gives the text to sign. */
export async function sealRequest(key: SealingKey, head: object, body = ''): Promise<string> {
  const sealed = await new CompactEncrypt(Buffer.from(`${JSON.stringify(head)}\n${body}`))
    .setProtectedHeader({ kid: key.kid, ...REQUEST_HEADER })
    .encrypt(key);
  return JSON.stringify({ sealed });
}

/** Throws only `UnreadableMessageError`. */
export async function openRequest(
  sealed: string,
  findKey: (kid: string) => SealingKey | undefined,
): Promise<{ head: Buffer; body: Buffer }> {
  function keyFor({ kid = '' }: { kid?: string }): SealingKey {
    const key = findKey(kid);
    if (!key) throw new UnreadableMessageError('it is sealed to a key that this proposer does not have');
    return key;
  }
  try {
    const { plaintext } = await compactDecrypt(sealed, keyFor, allowing(REQUEST_HEADER));
    const bytes = Buffer.from(plaintext.buffer, plaintext.byteOffset, plaintext.byteLength);
    const headEnd = bytes.includes('\n') ? bytes.indexOf('\n') : bytes.length;
    return { head: bytes.subarray(0, headEnd), body: bytes.subarray(headEnd + 1) };
  } catch (error) {
    if (error instanceof UnreadableMessageError) throw error;
    if (error instanceof InputError)
      throw new UnreadableMessageError('this proposer cannot read its sealing.json');
    throw new UnreadableMessageError('its seal is damaged, or is not a JWE with ECDH-ES and A256GCM');
  }
}

/** Gives one message's value at a time, so that a large answer is never held twice. */
export async function* sealAnswer(answerKey: Uint8Array, answer: Answer): AsyncGenerator<Buffer> {
  const bytes = Buffer.from(JSON.stringify(answer));
  const whole = { answer: randomUUID(), parts: Math.ceil(bytes.length / PART_BYTES) };
  for (let part = 0; part < whole.parts; part++) {
    const sealing = new CompactEncrypt(bytes.subarray(part * PART_BYTES, (part + 1) * PART_BYTES));
    yield Buffer.from(
      await sealing.setProtectedHeader({ part, ...whole, ...ANSWER_HEADER }).encrypt(answerKey),
    );
  }
}

/** Puts together the answers to one call, whose parts may come in any order and more than once. */
export class AnswerReader {
  private readonly partsByAnswer = new Map<string, Map<number, Uint8Array>>();

  constructor(private readonly answerKey: Uint8Array) {}

  /** Undefined while parts are missing. Throws for a message that was not sealed with this call's key. */
  async take(value: Uint8Array): Promise<Answer | undefined> {
    const { plaintext, protectedHeader } = await compactDecrypt(
      value,
      this.answerKey,
      allowing(ANSWER_HEADER),
    );
    const { answer, part, parts } = protectedHeader as unknown as {
      answer: string;
      part: number;
      parts: number;
    };
    const found = this.partsByAnswer.get(answer) ?? new Map<number, Uint8Array>();
    this.partsByAnswer.set(answer, found.set(part, plaintext));
    if (found.size < parts) return undefined;
    this.partsByAnswer.delete(answer);
    const inOrder = [...found].sort(([left], [right]) => left - right).map(([, bytes]) => bytes);
    return JSON.parse(Buffer.concat(inOrder).toString()) as Answer;
  }
}
