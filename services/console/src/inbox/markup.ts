/** HTML that we wrote. Anything else that enters a template is text, and is escaped. */
export class Markup {
  constructor(readonly html: string) {}
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

const MAX_ESCAPED_AT_ONCE = 65_536;

function htmlOf(content: Content): string {
  if (content instanceof Markup) return content.html;
  if (content === false || content === null || content === undefined) return '';
  // Unlike `join`, adding strings copies nothing, so a large value is not copied again by each element around it.
  if (typeof content === 'object') return content.reduce<string>((html, part) => html + htmlOf(part), '');
  return escaped(String(content));
}

function escaped(text: string): string {
  // A replacement lists all its matches first, which for a long text takes far more memory than the result.
  if (text.length > MAX_ESCAPED_AT_ONCE) {
    const half = text.length >> 1;
    return escaped(text.slice(0, half)) + escaped(text.slice(half));
  }
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Not named `html`, because Prettier would then reflow templates in which white space is content. */
export const markup = (strings: TemplateStringsArray, ...contents: readonly Content[]): Markup =>
  new Markup(strings.reduce((html, part, index) => html + part + htmlOf(contents[index]), ''));

export const joined = (contents: readonly Content[], separator = ', '): Content =>
  contents.filter(Boolean).map((content, index) => [index > 0 && separator, content]);

/** The browser updates a region whenever the server would now render it differently. */
export const live = (name: string, content: Content): Markup =>
  markup`<div data-live="${name}">${content}</div>`;
