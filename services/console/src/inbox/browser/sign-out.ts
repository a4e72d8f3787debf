import { callApi } from './api.ts';
import { pathOf } from './dom.ts';
import { forgetEverything } from './drafts.ts';
import { onSubmitOf, showError } from './forms.ts';

/** Signing out leaves nothing of the person's in the browser. */
export function startSignOut(): void {
  onSubmitOf('sign-out', async (form) => {
    const answer = await callApi({ path: pathOf(form), body: {} });
    if (!answer.ok && answer.failure.kind !== 'signed-out') {
      showError(form, `You may still be signed in. ${answer.failure.message}`);
      return false;
    }
    forgetEverything();
    sessionStorage.clear();
    location.assign(form.dataset.then ?? '');
    return true;
  });
}
