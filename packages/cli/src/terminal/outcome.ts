import type { ProposalView } from '@countersign/http';
import { describeOutcome } from './review.ts';
import { printAs } from './text.ts';

/** For commands that hope for an effect. Scripts can tell from the exit code that none came, or may not have. */
export function reportOutcome(options: { readonly json?: boolean }, view: ProposalView): void {
  printAs(options, view, () => describeOutcome(view));
  if (view.final && view.outcome === 'none') process.exitCode = 2;
  if (view.status === 'unknown') process.exitCode = 3;
}
