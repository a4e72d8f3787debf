import { UPDATED } from './dom.ts';
import { beforeSending } from './forms.ts';

/** A press that comes so soon, and from the same spot, was aimed at what was there before. */
const REACTION_MS = 1000;
const SAME_SPOT_PX = 8;

/** A new vote or warning pushes the buttons down, which can put Approve where the person was about to press Reject. */
export function startMovedApproveGuard(): void {
  let pointer: { readonly x: number; readonly y: number; button: Element | null } | undefined;
  let moved: { readonly x: number; readonly y: number; readonly atMs: number } | undefined;
  let wasAimedElsewhere = false;
  const approveIn = (target: unknown) =>
    target instanceof Element ? target.closest('#approve, #approve-standing') : null;

  document.addEventListener(
    'pointermove',
    ({ x, y, target }) => (pointer = { x, y, button: approveIn(target) }),
  );
  document.addEventListener(UPDATED, () => {
    if (!pointer) return;
    const { x, y, button } = pointer;
    pointer.button = approveIn(document.elementFromPoint(x, y));
    if (pointer.button && pointer.button.id !== button?.id) moved = { x, y, atMs: performance.now() };
  });
  document.addEventListener('click', ({ x, y }) => {
    wasAimedElsewhere =
      moved !== undefined &&
      performance.now() - moved.atMs < REACTION_MS &&
      Math.hypot(x - moved.x, y - moved.y) < SAME_SPOT_PX;
    moved = undefined;
  });
  beforeSending(() =>
    wasAimedElsewhere
      ? { abort: 'The page moved just as you pressed. Press Approve again if you meant it.' }
      : undefined,
  );
}
