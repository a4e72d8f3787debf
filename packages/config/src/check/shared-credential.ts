import { sameJson, type JsonObject } from '@countersign/core';
import { variablesIn } from '../environment.ts';
import type { ConnectionDefinition } from '../schema/connection.ts';
import { connectorTypeOf } from '../steps.ts';

/** Whether a process that holds `read` could also write. */
export function sharesCredential(connection: ConnectionDefinition): boolean {
  const { read, write } = connection;
  if (!read || !write) return false;
  const { access } = connectorTypeOf(connection);
  // Two logins that are written alike are two logins, and two clients may well have one token endpoint.
  if (access && read.login && write.login) return false;
  const variablesOf = (credential: JsonObject) =>
    variablesIn(access?.secretPartsOf(credential) ?? credential);
  return sameJson(read, write) || variablesOf(write).some((used) => variablesOf(read).includes(used));
}
