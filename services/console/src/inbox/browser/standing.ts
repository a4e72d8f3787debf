import { UPDATED } from './dom.ts';
import type { Control } from './fields.ts';
import { beforeSending } from './forms.ts';

/** The button of the latest press, if that was the one which gives a standing approval. */
let pressed: HTMLButtonElement | undefined;

const control = (term: string) => document.querySelector<Control>(`#standing-${term}`);
const typed = (term: string) => control(term)?.value.trim() ?? '';

function termsInForm() {
  const [uses, when] = [typed('uses'), typed('when')];
  const targets = typed('targets').split(/\s*\n\s*/);
  return {
    for: typed('for'),
    // What is no number goes as it is, so that it is refused and never taken for "no limit".
    ...(uses && { uses: /^\d+$/.test(uses) ? Number(uses) : uses }),
    ...(targets[0] && { targets }),
    ...(when && { when }),
  };
}

/** What this press gives besides its vote, and on which proposal. */
export const standingIn = (forms: readonly HTMLFormElement[]) =>
  pressed?.form && forms.includes(pressed.form)
    ? { id: pressed.dataset.proposal, standing: termsInForm() }
    : undefined;

function showTerms(): void {
  const duration = control('for');
  if (!(duration instanceof HTMLSelectElement)) return;
  const { uses = control('uses')?.dataset.max, targets, when } = termsInForm();
  const words = {
    for: duration.selectedOptions[0]?.text ?? '',
    uses: uses
      ? `up to ${uses.toLocaleString('en')} ${String(uses) === '1' ? 'time' : 'times'}`
      : 'any number of times',
    more: [
      targets ? ` That goes for any target that matches ${targets.join(' or ')}, and no other.` : '',
      when ? ` That goes only if ${when}.` : '',
    ].join(''),
  };
  for (const [term, text] of Object.entries(words)) {
    const part = document.querySelector(`#standing-covers [data-term="${term}"]`);
    if (part && part.textContent !== text) part.textContent = text;
  }
}

export function startStanding(): void {
  const notePress = ({ submitter }: SubmitEvent) =>
    (pressed = submitter?.id === 'approve-standing' ? (submitter as HTMLButtonElement) : undefined);
  document.addEventListener('submit', notePress, { capture: true });
  // Enter in a field would press the form's first button, which approves only this once.
  document.addEventListener('keydown', (event) => {
    if (event.key === 'Enter' && (event.target as Element).matches('.standing-offer :is(input, select)'))
      event.preventDefault();
  });
  for (const type of ['input', UPDATED]) document.addEventListener(type, showTerms);
  beforeSending((forms) => {
    const standing = standingIn(forms)?.standing;
    return standing && { add: new Map(forms.map((form) => [form, { standing }])) };
  });
}
