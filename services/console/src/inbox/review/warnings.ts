import { findBarringStop, writeOf, type Proposal, type Stops } from '@countersign/core';
import type { Content } from '../markup.ts';
import { notice } from '../parts/blocks.ts';

export const stopWarning = (stops: Stops, proposal: Proposal): Content =>
  proposal.facts.effect !== 'read' &&
  findBarringStop(stops, writeOf(proposal), stops.revision) &&
  notice('bad', 'A stop covers this write.', 'If it is approved now, it ends as stopped.');
