import { all } from './dom.ts';

export type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

/** What a person has put in one control. */
export interface Entry {
  readonly key: string;
  readonly value: string;
  /** Missing for a hidden control. */
  readonly label: string | undefined;
}

const [TICKED, UNTICKED] = ['Yes', 'No'];

export const controlsOf = (form: HTMLFormElement): Control[] =>
  all(HTMLElement, 'input, textarea, select', form) as Control[];

const isTickable = (control: Control): control is HTMLInputElement =>
  control.type === 'radio' || control.type === 'checkbox';

function valueOf(control: Control): string {
  if (!isTickable(control)) return control.value;
  return control.checked ? TICKED : UNTICKED;
}

function isChanged(control: Control): boolean {
  if (control instanceof HTMLSelectElement) {
    const initial = Array.from(control.options).findLastIndex(({ defaultSelected }) => defaultSelected);
    return control.selectedIndex > -1 && control.selectedIndex !== Math.max(0, initial);
  }
  if (isTickable(control)) return control.checked !== control.defaultChecked;
  // The browser rewrites line breaks in a text area, and drops them from any other field.
  const lineBreak = control instanceof HTMLTextAreaElement ? '\n' : '';
  return control.value !== control.defaultValue.replace(/\r\n?|\n/g, lineBreak);
}

export const isTypedIn = (form: HTMLFormElement): boolean => controlsOf(form).some(isChanged);

/** By name, so that text typed in a review is found again in a batch. */
function keyedControls(form: HTMLFormElement): Map<string, Control> {
  const counts = new Map<string, number>();
  return new Map(
    controlsOf(form).map((control) => {
      const name = control.name || control.id;
      counts.set(name, (counts.get(name) ?? 0) + 1);
      return [`${counts.get(name)} ${name}`, control];
    }),
  );
}

function labelOf(control: Control): string | undefined {
  if (control.type === 'hidden') return undefined;
  const parts = Array.from(control.labels?.[0]?.childNodes ?? []).filter((part) => !part.contains(control));
  const words = parts.map(({ textContent }) => textContent).join('');
  return words.trim() || (control.getAttribute('aria-label') ?? control.name);
}

export function entriesOf(form: HTMLFormElement): Entry[] {
  if (!isTypedIn(form)) return [];
  return Array.from(keyedControls(form))
    .filter(([, control]) => isChanged(control) || control.hasAttribute('data-keep'))
    .map(([key, control]) => ({ key, value: valueOf(control), label: labelOf(control) }));
}

/** Returns whether the form could take every entry. If it could not, it is left empty rather than half filled. */
export function fill(form: HTMLFormElement, entries: readonly Entry[]): boolean {
  const controls = keyedControls(form);
  const pairs = entries.map(({ key, value }) => [controls.get(key), value] as const);
  const fits = ([control, value]: (typeof pairs)[number]) =>
    control instanceof HTMLSelectElement
      ? Array.from(control.options).some((option) => option.value === value)
      : control !== undefined;
  if (!pairs.every(fits)) return false;
  for (const [control, value] of pairs) {
    if (control && isTickable(control)) control.checked = value === TICKED;
    else if (control) control.value = value;
  }
  for (const [control] of pairs) {
    if (control) unfold(control);
    control?.dispatchEvent(new Event('input', { bubbles: true }));
  }
  return true;
}

/** Opens every fold that hides the element. */
export function unfold(element: Element): void {
  for (let fold = element.closest('details'); fold; fold = fold.parentElement?.closest('details') ?? null)
    fold.open = true;
}
