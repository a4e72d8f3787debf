import type { Views } from '@countersign/projections';
import { allOf, type RunningService, type ServiceContext } from '@countersign/runtime';

export const startUpkeep: (context: ServiceContext & { readonly views: Views }) => RunningService = () =>
  allOf();
