import type { Failure } from './api.ts';
import { pageState } from './dom.ts';
import type { Entry } from './fields.ts';

const PREFIX = 'countersign draft ';
const LIFETIME_MS = 24 * 60 * 60_000;

/** What a person typed in one form and has not got recorded, and what came of their last press there. */
export interface Draft {
  readonly person: string;
  /** The address of the page that had the form. */
  readonly page: string;
  /** What the form was about: the title of a proposal or of a page. */
  readonly subject: string;
  /** The label of the form's button. */
  readonly button: string;
  readonly entries: readonly Entry[];
  readonly failure: Failure | undefined;
  readonly savedAtMs: number;
}

/** Drafts that the browser has no room for. They last as long as the page. */
const unsaved = new Map<string, Draft>();

/**
 * Drafts are in `localStorage`, since a sign-in link opens in a new tab. These are everyone's, so only `ownDrafts` may be
 * shown.
 */
export function allDrafts(): Map<string, Draft> {
  const saved = Object.entries<string>(localStorage)
    .filter(([key]) => key.startsWith(PREFIX))
    .map(([key, json]) => [key.slice(PREFIX.length), JSON.parse(json) as Draft] as const);
  return new Map([...saved, ...unsaved]);
}

export const ownDrafts = (): Map<string, Draft> =>
  new Map(Array.from(allDrafts()).filter(([, { person }]) => person === pageState().person));

export function forgetDraft(key: string): void {
  localStorage.removeItem(PREFIX + key);
  unsaved.delete(key);
}

export function saveDraft(key: string, draft: Draft): void {
  forgetDraft(key);
  if (draft.entries.length === 0 && !draft.failure) return;
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(draft));
  } catch {
    unsaved.set(key, draft);
  }
}

/** Deletes what is old, and what anyone typed who had this browser before the person who is signed in now. */
export function startDraftStore(): void {
  const { person } = pageState();
  for (const [key, draft] of allDrafts())
    if (Date.now() - draft.savedAtMs > LIFETIME_MS || (person && draft.person !== person)) forgetDraft(key);
  window.addEventListener('beforeunload', (event) => {
    if (unsaved.size > 0) event.preventDefault();
  });
}
