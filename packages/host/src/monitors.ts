import type { Refusal } from '@countersign/core';
import { bearerTokenIn, isSameSecret, type Gate } from '@countersign/http';
import { unauthenticated } from '@countersign/identity';

const WHO_MAY_READ =
  "This needs a bearer token: the value of COUNTERSIGN_METRICS_TOKEN, or an operator's or auditor's token.";

/** The metrics token is not one of the log's, so it works while the store is down, when monitoring matters most. */
export async function refuseUnlessMonitor(
  gate: Gate,
  metricsToken: string | undefined,
  authorization: string | undefined,
): Promise<Refusal | undefined> {
  const sent = bearerTokenIn(authorization);
  if (sent === undefined) return unauthenticated(WHO_MAY_READ);
  if (metricsToken !== undefined && isSameSecret(sent, metricsToken)) return undefined;
  if ((await gate.admit(sent, 'operator', true)).ok) return undefined;
  const admitted = await gate.admit(sent, 'auditor', true);
  if (admitted.ok) return undefined;
  const { code, message } = admitted.reason;
  return { code, message: code === 'role_required' ? WHO_MAY_READ : `${message} ${WHO_MAY_READ}` };
}
