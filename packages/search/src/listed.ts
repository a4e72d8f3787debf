import { IntegrityError } from '@countersign/core';
import { loadProposal, type LoadedProposal, type LogReader } from '@countersign/log';

/** One damaged stream must neither hide the rest nor vanish without a word. */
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
