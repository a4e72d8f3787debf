import { isRefusal, type Refusal } from '@countersign/core';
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
  if (!isRefusal(await gate.admit(sent, 'operator', true))) return undefined;
  const admitted = await gate.admit(sent, 'auditor', true);
  return isRefusal(admitted)
    ? {
        ...admitted,
        message: admitted.code === 'role_required' ? WHO_MAY_READ : `${admitted.message} ${WHO_MAY_READ}`,
      }
    : undefined;
}
