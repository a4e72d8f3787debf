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

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: readonly (Node | string | false | undefined)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

/** For words that may be an agent's, so that they cannot pass for part of our sentence. */
export const quoted = (text: string): HTMLElement => element('q', {}, element('bdi', {}, text));

export function linkButton(label: string, onPress: () => void): HTMLButtonElement {
  const button = element('button', { type: 'button', className: 'link' }, label);
  button.addEventListener('click', onPress);
  return button;
}

/** The event that `document` gets after each live update. */
export const UPDATED = 'inbox:updated';

export const apiForms = (root: ParentNode = document): HTMLFormElement[] =>
  all(HTMLFormElement, 'form[data-api]', root);

/** The path that a form is sent to, without its query. */
export const pathOf = (form: HTMLFormElement): string => form.dataset.api?.split('?')[0] ?? '';

/** The proposal that a form decides, and how: `approve`, `reject` and so on. */
export function decisionOf(form: HTMLFormElement): { id: string; verb: string } | undefined {
  const [, id, verb] = /^\/v1\/proposals\/([^/]+)\/(.+)$/.exec(pathOf(form)) ?? [];
  return id && verb ? { id, verb } : undefined;
}
