import type { Action } from './configuration.ts';

/** Whether an action still does what it did when a proposal with this hash of its definition was shown. */
export const isDefinedAsShown = (action: Action, shownHash: string): boolean =>
  action.definitionHash === shownHash;
