import type { PartialReview } from '../operation/review.ts';

export const UNRECORDED_CONTENT =
  'The content is too large to record, so a hash stands in its place and what changes in it cannot be shown. Compare it at the target before you approve.';

/** Whether the diff holds the hash of large content in place of the content. */
export function lacksContent({ diff, observed }: Pick<PartialReview, 'diff' | 'observed'>): boolean {
  const hashes = JSON.stringify(diff ?? null).matchAll(/\[content with SHA-256 ([\da-f]{64})\]/g);
  const named = new Set(Array.from(hashes, ([, hash]) => hash));
  // An agent can write these words too, so they count only for a hash that was observed.
  return (
    named.size > 0 &&
    (JSON.stringify(observed ?? null).match(/[\da-f]{64}/g) ?? []).some((hash) => named.has(hash))
  );
}
