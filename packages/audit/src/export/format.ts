import { hashJson, isJsonObject, SIGNERS, type Keyring, type SignerName } from '@countersign/core';
import { publicKeyOf } from '@countersign/log';
import * as z from 'zod';

export const EXPORT_FORMAT = 1;

/** A seal has the form of an event, but it is never appended to the log. */
export const SEAL = { stream: 'export', type: 'ExportSealed' } as const;
export const SEAL_SIGNERS: readonly SignerName[] = ['admin', 'approval', 'projector'];

const hash = z.string().regex(/^[0-9a-f]{64}$/);

/** Strict, since a field that no signature covers could say anything. */
export const eventSchema = z.strictObject({
  format: z.int(),
  logId: z.string(),
  stream: z.string(),
  revision: z.int().min(0),
  id: z.string(),
  type: z.string(),
  timeMs: z.int(),
  keyId: z.string(),
  previousHash: hash.nullable(),
  data: z.unknown().refine(isJsonObject),
  payloadHash: hash.nullable(),
  // The last character has spare bits, which would give one signature several spellings.
  signature: z.string().regex(/^[\w-]{85}[AQgw]$/),
});

export const payloadSchema = z.strictObject({ salt: z.string(), value: z.unknown() });

export const headerSchema = z.strictObject({
  countersignExport: z.literal(EXPORT_FORMAT),
  logId: z.string(),
  keys: z.array(
    z.strictObject({ id: z.string(), signer: z.enum(SIGNERS), publicKey: z.string().regex(/^[\w-]{43}$/) }),
  ),
  filter: z.record(z.string(), z.string()).nullable(),
  payloads: z.boolean(),
});

type Header = z.output<typeof headerSchema>;

export const entryLineSchema = z.strictObject({
  number: z.int().min(1),
  event: z.looseObject({}),
  payload: z.unknown().optional(),
});

export const sealLineSchema = z.strictObject({ seal: eventSchema.nullable() });

export const exportLineSchema = z.union([headerSchema, entryLineSchema, sealLineSchema]);

export const listKeys = ({ keys }: Keyring): Header['keys'] =>
  [...keys]
    .map(([id, { signer, publicKey }]) => ({
      id,
      signer,
      publicKey: publicKey.export({ format: 'jwk' }).x ?? '',
    }))
    .sort((left, right) => (left.id < right.id ? -1 : 1));

export function keyringIn({ logId, keys }: Header): Keyring {
  return {
    logId,
    keys: new Map(
      keys.map(({ id, signer, publicKey }) => [id, { signer, publicKey: publicKeyOf(publicKey) }]),
    ),
  };
}

/** Short enough for two people to compare aloud. */
export const fingerprintOf = (keyring: Keyring): string =>
  hashJson({ logId: keyring.logId, keys: listKeys(keyring) }).slice(0, 32);
