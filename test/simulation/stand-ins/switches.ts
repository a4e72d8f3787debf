// What a mutation puts into production's source asks this.
import { kernel } from '../kernel.ts';

export const isTakenOut = (check) => kernel.without === check;
