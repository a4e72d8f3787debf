import type { View } from '../reading.ts';
import { describeResult } from './plan.ts';
import { printAs } from './text.ts';

/**
 * Prints the outcome, and sets the exit code for scripts: 2 if there was no effect, 3 if that is unknown, and 4 if a
 * plan ran in part.
 */
export function reportOutcome(options: { readonly json?: boolean }, view: View): void {
  printAs(options, view, () => describeResult(view));
  if (view.final && view.outcome === 'none') process.exitCode = 2;
  if (view.status === 'unknown') process.exitCode = 3;
  if (view.final && view.outcome === 'partial') process.exitCode = 4;
}
