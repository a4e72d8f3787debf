import { staffingOf } from '@countersign/config';
import { describeShortfall, shortfallsOf, type Proposal } from '@countersign/core';
import type { Content } from '../markup.ts';
import type { Visit } from '../page.ts';
import { notice } from '../parts/blocks.ts';
import { visible } from '../parts/text.ts';

export function shortfallWarnings({ configuration }: Visit, { requirements, details }: Proposal): Content {
  return (
    details &&
    shortfallsOf(requirements, staffingOf(configuration.document), details.review).map((shortfall) =>
      notice('bad', 'This proposal can never be approved.', visible(describeShortfall(shortfall))),
    )
  );
}

/** Without this, the page would name a rule whose condition the arguments no longer meet, and not say why. */
export function keptRequirementsNotice({ requirements, details }: Proposal): Content {
  const isKept = details?.review.keptRequirements?.some(({ rule }) =>
    requirements.some((one) => one.rule === rule),
  );
  return (
    isKept &&
    notice(
      'plain',
      'Its editor could not approve the earlier proposal.',
      'So other people must agree to the edit, even if a rule allows it.',
    )
  );
}
