/** HTML that we wrote. Anything else that enters a template is text, and is escaped. */
export class Markup {
  constructor(readonly html: string) {}
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

function htmlOf(content: Content): string {
  if (content instanceof Markup) return content.html;
  if (content === false || content === null || content === undefined) return '';
  if (typeof content === 'object') return content.map(htmlOf).join('');
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Not named `html`, because Prettier would then reflow templates in which white space is content. */
export const markup = (strings: TemplateStringsArray, ...contents: readonly Content[]): Markup =>
  new Markup(strings.map((part, index) => part + htmlOf(contents[index])).join(''));

export const joined = (contents: readonly Content[], separator = ', '): Content =>
  contents.filter(Boolean).map((content, index) => [index > 0 && separator, content]);

/** The browser replaces a region whenever the server would now render it differently. */
export const live = (name: string, content: Content): Markup =>
  markup`<div data-live="${name}">${content}</div>`;
