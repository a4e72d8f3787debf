/**
 * A node of the page, and what the server last rendered for it. A new rendering is compared with that one and not with
 * the page, so all that the person or a script has changed stays: text, caret, focus, folds, a press that is half made.
 */
export interface Rendered {
  readonly node: ChildNode;
  /** The node without its children. */
  shell: Node;
  /** The children by their keys if any of them can hold state, or else their HTML. */
  content: Map<string, Rendered> | string;
}

/** Whether the element's children must keep their places. New ones then go last, and those that left are marked. */
type IsHeld = (element: Element) => boolean;

const STATEFUL = 'a, button, details, form, input, select, summary, textarea, [tabindex]';

function nameOf(element: Element): string | null | undefined {
  if (element.matches('li, article')) return element.querySelector('[id]')?.getAttribute('id');
  if (element.matches('section')) return element.querySelector('h2')?.textContent;
  // A count in a fold's label may change.
  if (element.matches('details')) return element.firstElementChild?.textContent.replace(/\d/g, '');
  return element.getAttribute('data-live') ?? element.getAttribute('href');
}

function keyedChildren(parent: Node): Map<string, ChildNode> {
  const counts = new Map<string, number>();
  return new Map(
    Array.from(parent.childNodes, (child) => {
      const name =
        child instanceof Element && (child.getAttribute('id') ?? nameOf(child) ?? child.classList[0]);
      const kind = `${child.nodeName} ${name || ''}`;
      counts.set(kind, (counts.get(kind) ?? 0) + 1);
      return [`${counts.get(kind)} ${kind}`, child];
    }),
  );
}

/** Call it before anything has changed the node. */
export function remember(node: ChildNode): Rendered {
  const shell = node.cloneNode();
  if (!(node instanceof Element)) return { node, shell, content: '' };
  if (!node.querySelector(STATEFUL)) return { node, shell, content: node.innerHTML };
  const children = Array.from(keyedChildren(node), ([key, child]) => [key, remember(child)] as const);
  return { node, shell, content: new Map(children) };
}

function patchAttributes(element: Element, before: Element, after: Element): void {
  for (const name of new Set([...before.getAttributeNames(), ...after.getAttributeNames()])) {
    const value = after.getAttribute(name);
    if (value === null) element.removeAttribute(name);
    else if (value !== before.getAttribute(name)) element.setAttribute(name, value);
  }
}

function patchChildren(
  parent: Element,
  before: Map<string, Rendered>,
  fresh: Element,
  isHeld: IsHeld,
): Map<string, Rendered> {
  const [wanted, holds] = [keyedChildren(fresh), isHeld(parent)];
  const places = new Map(Array.from(before.keys(), (key, index) => [key, index]));
  const after = new Map(holds ? before : []);
  for (const [key, { node }] of before) {
    if (node instanceof Element) node.toggleAttribute('data-gone', holds && !wanted.has(key));
    if (!holds && !wanted.has(key)) node.remove();
  }
  let previous: ChildNode | undefined;
  let furthest = -1;
  for (const [key, next] of wanted) {
    const known = before.get(key);
    const child = known ?? remember(document.importNode(next, true));
    after.set(key, child);
    if (known) patch(known, next, isHeld);
    // A script has taken it out.
    if (known && known.node.parentNode !== parent) continue;
    const place = places.get(key) ?? -1;
    if (place > furthest) furthest = place;
    else if (!holds) parent.insertBefore(child.node, previous ? previous.nextSibling : parent.firstChild);
    else if (!known) parent.append(child.node);
    previous = child.node;
  }
  return after;
}

/** Makes on the page those changes, and no others, that lie between the last rendering and `fresh`. */
export function patch(rendered: Rendered, fresh: Node, isHeld: IsHeld): void {
  const { node, shell, content } = rendered;
  if (!(node instanceof Element && shell instanceof Element && fresh instanceof Element)) {
    if (shell.nodeValue !== fresh.nodeValue) node.nodeValue = shell.nodeValue = fresh.nodeValue;
    return;
  }
  patchAttributes(node, shell, fresh);
  rendered.shell = document.importNode(fresh);
  if (content instanceof Map && fresh.querySelector(STATEFUL)) {
    rendered.content = patchChildren(node, content, fresh, isHeld);
  } else if (content !== fresh.innerHTML) {
    node.replaceChildren();
    for (const child of Array.from(fresh.childNodes)) node.append(document.importNode(child, true));
    rendered.content = remember(node).content;
  }
}
