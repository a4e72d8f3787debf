import { messageOf, StoreUnavailableError } from '@countersign/core';

export const NO_RIGHT = '42501';
/** What a standby answers to a write. */
const READ_ONLY = '25006';

/** A statement failed for good, or on each of its attempts. */
export class PostgresError extends StoreUnavailableError {
  constructor(
    message: string,
    readonly sqlState: string | undefined,
    /** Trying again cannot help until someone changes a setting. */
    readonly isRefusal: boolean,
  ) {
    super(message, { forCallers: 'The event store cannot be reached.' });
  }
}

const codeOf = (error: unknown): string => String((Object(error) as { code?: unknown }).code);

/** The five-character code of an error that the server itself reported. */
export const sqlStateOf = (error: unknown): string | undefined =>
  'severity' in Object(error) ? codeOf(error) : undefined;

/** On a deposed primary, the append that holds the lock waits for its standby for ever. */
const LOCK_TIMEOUT = '55P03';

/** Whether the host may be gone, or may no longer be the primary. */
export function isHostLost(error: unknown): boolean {
  const state = sqlStateOf(error);
  return state === undefined || state === READ_ONLY || state === LOCK_TIMEOUT || /^(08|57P)/.test(state);
}

/** Whether the server understood the statement and will always answer it so. */
export const isRepeatable = (error: unknown): boolean => /^(2[23]|3F|42|P0)/.test(sqlStateOf(error) ?? '');

const isBadCertificate = (error: unknown) =>
  /CERT|^UNABLE_TO_(VERIFY|GET_ISSUER)/.test(codeOf(error)) && !codeOf(error).includes('ALERT');

/** PgBouncer gives all its refusals one code, and the driver gives its own none, so those go by their words. */
const REFUSALS: readonly (readonly [applies: (error: unknown) => boolean, what: string])[] = [
  [
    isBadCertificate,
    'has a certificate that is not trusted. Name its authority in sslrootcert, and use a host name that it lists',
  ],
  [(error) => /^ERR_SSL_.*ALERT/.test(codeOf(error)), 'refused our TLS handshake. Check sslcert and sslkey'],
  [
    (error) => /does not support SSL/.test(messageOf(error)),
    'offers no TLS. Turn it on there, or add sslmode=disable on a network that you trust',
  ],
  [
    (error) => /authentication failed|password must be/.test(messageOf(error)),
    'refused the user name or password',
  ],
  [(error) => sqlStateOf(error) === '28000', 'does not let this role connect'],
  [
    (error) => sqlStateOf(error) === '3D000' || /^no such database/.test(messageOf(error)),
    'has no such database',
  ],
  [
    (error) => sqlStateOf(error) === NO_RIGHT,
    "refused this role a right. Run `countersign cluster prepare-store --for ROLE` as the tables' owner",
  ],
];

export const refusalIn = (error: unknown): string | undefined =>
  REFUSALS.find(([applies]) => applies(error))?.[1];

/** The driver's error is not kept as the cause, since its details may quote a payload. */
export function describeFailure(hostNames: string, error: unknown): PostgresError {
  if (error instanceof PostgresError) return error;
  const [refusal, said] = [refusalIn(error), messageOf(error) || codeOf(error)];
  const message = `PostgreSQL at ${hostNames} ${refusal ? `${refusal} (${said})` : `failed: ${said}`}.`;
  return new PostgresError(message, sqlStateOf(error), refusal !== undefined);
}
