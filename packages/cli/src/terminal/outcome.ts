import type { ProposalView } from '@countersign/http';
import { describeOutcome } from './review.ts';
import { printAs } from './text.ts';

/** Prints the outcome, and sets the exit code for scripts: 2 if there was no effect, and 3 if that is unknown. */
export function reportOutcome(options: { readonly json?: boolean }, view: ProposalView): void {
  printAs(options, view, () => describeOutcome(view));
  if (view.final && view.outcome === 'none') process.exitCode = 2;
  if (view.status === 'unknown') process.exitCode = 3;
}
