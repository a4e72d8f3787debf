import { startApproveGuard } from './approve-guard.ts';
import { startBatch } from './batch.ts';
import { showTimes } from './clock.ts';
import { all } from './dom.ts';
import { startDrafts } from './drafts.ts';
import { startEditing } from './edit.ts';
import { isBusy, startForms } from './forms.ts';
import { followChanges } from './live.ts';
import { startMovedApproveGuard } from './moved-approve.ts';
import { startPasskeys } from './passkeys.ts';
import { startSelection } from './selection.ts';
import { startSignOut } from './sign-out.ts';
import { startStanding } from './standing.ts';
import { startStopDialog } from './stop-dialog.ts';

function takeLinkSecret(): void {
  for (const field of all(HTMLInputElement, '#link-secret')) field.value = location.hash.slice(1);
}

window.addEventListener('hashchange', takeLinkSecret);

startStopDialog();
startForms();
startApproveGuard();
startMovedApproveGuard();
startStanding();
// After the guards, so that nobody signs a vote that is then not sent.
startPasskeys();
startEditing();
startSelection();
startBatch();
startSignOut();
// After all that listens to a form, since it fills forms.
startDrafts();
takeLinkSecret();
showTimes();
setInterval(showTimes, 1000);
void followChanges(isBusy);
