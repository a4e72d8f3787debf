import type { PeriodName } from '@countersign/core';

export const PERIOD_WORDS: Readonly<Record<PeriodName, { readonly length: string; readonly step: string }>> =
  {
    day: { length: '24 hours', step: 'hour' },
    week: { length: '7 days', step: '6 hours' },
    month: { length: '30 days', step: 'day' },
  };
