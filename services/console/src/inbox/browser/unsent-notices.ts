import { all, element, linkButton, quoted } from './dom.ts';
import type { Draft } from './draft-store.ts';
import { verdictOn } from './form-errors.ts';

/** A draft whose form is not in sight. */
export interface Unsent {
  readonly draft: Draft;
  readonly dismiss: () => void;
  /** Opens the dialog that it was typed in. */
  readonly reopen: (() => void) | undefined;
}

/** Notices by what they say. One that is already there is left alone, so that its text can be selected and copied. */
let shown = new Map<string, HTMLElement>();

function headlineOf({ button, failure }: Draft): (Node | string)[] {
  if (!failure) return [element('strong', {}, `What you typed for “${button}” was not sent.`)];
  return [element('strong', {}, `“${button}” ${verdictOn(failure)}.`), ` ${failure.message}`];
}

function subjectLink({ draft: { page, subject } }: Unsent): HTMLElement {
  return element('li', {}, element('a', { href: page }, quoted(subject)));
}

function typedText({ entries }: Draft): HTMLElement[] {
  return entries
    .filter(({ label }) => label !== undefined)
    .flatMap(({ label, value }) => [element('dt', {}, label), element('dd', { tabIndex: 0 }, value)]);
}

function noticeOf(group: readonly [Unsent, ...Unsent[]]): HTMLElement {
  const [{ draft, reopen }] = group;
  const isAboutThisPage = group.every((one) => one.draft.page === location.pathname);
  return element(
    'div',
    { className: `notice ${draft.failure ? 'bad' : 'warning'}`, role: 'alert' },
    element('p', {}, ...headlineOf(draft)),
    !reopen && !isAboutThisPage && element('ul', { className: 'plain' }, ...group.map(subjectLink)),
    draft.entries.length > 0 && element('dl', {}, ...typedText(draft)),
    element(
      'p',
      { className: 'links' },
      reopen && linkButton('Open it again', reopen),
      linkButton('Dismiss', () => group.forEach(({ dismiss }) => dismiss())),
    ),
  );
}

/** The presses of a batch that failed in the same way share a notice. */
function grouped(unsent: readonly Unsent[]): [Unsent, ...Unsent[]][] {
  const groups = new Map<string, [Unsent, ...Unsent[]]>();
  for (const one of unsent) {
    const { button, failure, entries } = one.draft;
    const key = JSON.stringify([button, failure, entries]);
    const group = groups.get(key);
    groups.set(key, group ? [...group, one] : [one]);
  }
  return [...groups.values()];
}

export function showNotices(unsent: readonly Unsent[]): void {
  const [holder] = all(HTMLElement, '#unsent');
  const before = shown;
  shown = new Map(
    grouped(unsent).map((group) => {
      const key = JSON.stringify(group.map(({ draft }) => draft));
      return [key, before.get(key) ?? noticeOf(group)];
    }),
  );
  for (const [key, notice] of before) if (!shown.has(key)) notice.remove();
  const added = [...shown.values()].filter(({ isConnected }) => !isConnected);
  holder?.append(...added);
  added[0]?.scrollIntoView({ block: 'nearest' });
}

/** Anyone may be looking, so this names no proposal and shows no text. */
export function showSignInNotice(drafts: readonly Draft[]): void {
  const [holder] = location.pathname.startsWith('/inbox/sign-in') ? all(HTMLElement, '#unsent') : [];
  const lines = new Set(
    drafts.flatMap(({ button, failure }) =>
      failure && failure.kind !== 'refused' ? `“${button}” ${verdictOn(failure)}. ${failure.message}` : [],
    ),
  );
  const hasText = drafts.some(({ entries }) => entries.length > 0);
  if (lines.size === 0 && !hasText) return;
  holder?.append(
    element(
      'div',
      { className: `notice ${lines.size > 0 ? 'bad' : 'warning'}`, role: 'alert' },
      ...Array.from(lines, (line) => element('p', {}, element('strong', {}, line))),
      hasText && element('p', {}, 'Sign in again to get back what you typed.'),
    ),
  );
}
