import type { StopScope } from '@countersign/core';
import type { ProposalFilter } from '@countersign/search';

/**
 * Finds every proposal that a scope covers, and perhaps others. A stop ignores a target's case, which a search does
 * only for a pattern. So a name is given a leading `**` and slash, which may match nothing.
 */
export const filterFor = ({
  agent,
  action,
  target,
}: StopScope): Pick<ProposalFilter, 'agent' | 'action' | 'target'> => ({
  agent,
  action,
  target: target === undefined || target.includes('*') ? target : `**/${target}`,
});
