/** Why a command was not taken. Nothing is recorded. */
export interface Refusal {
  readonly code: string;
  readonly message: string;
  readonly facts?: Readonly<Record<string, string | object>>;
}

export interface Ok<Value> {
  readonly ok: true;
  readonly value: Value;
}

export interface Failure<Reason = Refusal> {
  readonly ok: false;
  readonly reason: Reason;
}

/** How every expected failure is returned. Outages and broken invariants are thrown. */
export type Result<Value, Reason = Refusal> = Ok<Value> | Failure<Reason>;

export const ok = <Value>(value: Value): Ok<Value> => ({ ok: true, value });

export const fail = <Reason>(reason: Reason): Failure<Reason> => ({ ok: false, reason });

/** All the values, or the first failure. */
export function allOk<Value, Reason>(results: readonly Result<Value, Reason>[]): Result<Value[], Reason> {
  return results.find((result) => !result.ok) ?? ok(results.map((result) => (result as Ok<Value>).value));
}

export const invalidRequest = (message: string): Refusal => ({ code: 'invalid_request', message });
