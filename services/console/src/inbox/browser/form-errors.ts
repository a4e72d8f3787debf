import type { Failure, FieldFault } from './api.ts';
import { all, element, pageState } from './dom.ts';
import { controlsOf, unfold, type Control } from './fields.ts';

let faultCount = 0;

export function verdictOn({ kind, code }: Failure): string {
  if (kind === 'unanswered') return 'may or may not have been recorded';
  // The message of these says what was not recorded.
  return code === 'not_pending' || code === 'not_unknown' ? 'came too late' : 'was not recorded';
}

/** Replaces all that the form says about its last press. */
export function showError(form: HTMLFormElement, text: string): void {
  for (const fault of all(HTMLElement, '.field-error', form)) {
    const control = form.querySelector(`[aria-errormessage="${fault.id}"]`);
    control?.removeAttribute('aria-invalid');
    control?.removeAttribute('aria-errormessage');
    fault.remove();
  }
  form.querySelector(':scope > .error')?.replaceChildren(text);
  if (text) unfold(form);
}

function controlFor(form: HTMLFormElement, { field }: FieldFault): Control | undefined {
  const controls = controlsOf(form).filter(({ type }) => type !== 'hidden');
  const named = (name: string | undefined) =>
    controls.find((control) => (control.dataset.field ?? control.name) === name);
  return named(field) ?? named(field.split('.').at(-1));
}

function showAt(control: Control, message: string): void {
  const fault = element(
    'p',
    { id: `field-error-${++faultCount}`, className: 'field-error', role: 'alert' },
    message,
  );
  control.setAttribute('aria-invalid', 'true');
  control.setAttribute('aria-errormessage', fault.id);
  // Inside a label, the sentence would become part of the control's name.
  (control.closest('label') ?? control).after(fault);
  unfold(control);
}

/** A request that only checks something has nothing to record, so it gets no verdict. */
export function showFailure(form: HTMLFormElement, failure: Failure, isCheck = false): void {
  const faults = (failure.fields ?? []).map((fault) => [controlFor(form, fault), fault.message] as const);
  const isPlaced = faults.length > 0 && faults.every(([control]) => control);
  const isSigningIn = !pageState().person && failure.kind === 'refused';
  const verdict = isCheck || isSigningIn ? '' : `This ${verdictOn(failure)}. `;
  showError(form, (verdict + (isPlaced ? '' : failure.message)).trim());
  for (const [control, message] of faults) if (control) showAt(control, message);
}
