import { all } from './dom.ts';

const boxes = () => all(HTMLInputElement, '.rows .pick input:enabled');

export function showSelection(): void {
  const [button] = all(HTMLButtonElement, '#review-selected');
  const [everything] = all(HTMLInputElement, '#pick-all');
  if (!button || !everything) return;
  const count = boxes().filter(({ checked }) => checked).length;
  button.disabled = count === 0;
  button.textContent = count === 0 ? 'Review selected' : `Review ${count} selected`;
  everything.checked = count > 0 && count === boxes().length;
  everything.indeterminate = count > 0 && !everything.checked;
}

export function onSelection({ target }: Event): void {
  if (target instanceof HTMLInputElement && target.id === 'pick-all')
    for (const box of boxes()) box.checked = target.checked;
  showSelection();
}
