// What a mutation puts into production's source asks this.
import { kernel } from '../kernel.ts';

// Configurations are loaded, and so checked, before there is a kernel.
export const isTakenOut = (check) => kernel?.without === check;
