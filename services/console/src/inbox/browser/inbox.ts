import { showTimes } from './clock.ts';
import { all } from './dom.ts';
import { approveAll, isBusy, onSubmit } from './forms.ts';
import { followChanges } from './live.ts';
import { onSelection, showSelection } from './selection.ts';
import { startStopDialog } from './stop-dialog.ts';

const BUTTONS = new Map<string, () => unknown>([['approve-all', approveAll]]);

function takeLinkSecret(): void {
  for (const field of all(HTMLInputElement, '#link-secret')) field.value = location.hash.slice(1);
}

document.addEventListener('click', ({ target }) => BUTTONS.get((target as Element).id)?.());
document.addEventListener('change', onSelection);
document.addEventListener('submit', onSubmit);
window.addEventListener('hashchange', takeLinkSecret);
window.addEventListener('pageshow', showSelection);

startStopDialog();
takeLinkSecret();
showTimes();
setInterval(showTimes, 1000);
void followChanges(isBusy);
