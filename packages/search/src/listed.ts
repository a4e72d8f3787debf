import { IntegrityError } from '@countersign/core';
import { loadProposal, type LoadedProposal, type LogReader } from '@countersign/log';

/**
 * Loads the proposals that a search found. Those whose streams are damaged are listed as `untrusted`, so that they
 * neither fail the whole list nor vanish from it.
 */
export async function loadListed({ reader }: { readonly reader: LogReader }, ids: readonly string[]) {
  const untrusted: string[] = [];
  const load = (id: string) =>
    loadProposal(reader, id).catch((error: unknown) => {
      if (!(error instanceof IntegrityError)) throw error;
      untrusted.push(id);
      return undefined;
    });
  const found: LoadedProposal[] = (await Promise.all(ids.map(load))).filter((entry) => entry !== undefined);
  return { found, untrusted };
}
