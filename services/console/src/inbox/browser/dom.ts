export function all<Kind extends Element>(
  kind: new () => Kind,
  selector: string,
  root: ParentNode = document,
): Kind[] {
  return Array.from(root.querySelectorAll(selector)).filter((element) => element instanceof kind) as Kind[];
}

export const pageState = (root: Document = document): DOMStringMap =>
  root.getElementById('main')?.dataset ?? {};

/** For people who use a screen reader. */
export function announce(text: string): void {
  document.getElementById('announcer')?.replaceChildren(text);
}
