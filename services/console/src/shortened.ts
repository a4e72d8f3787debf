/** The beginning of a text, as a copy. A slice would keep the whole text in memory. */
export const shortened = (text: string, length: number): string =>
  text.length > length ? structuredClone(`${text.slice(0, length).replace(/[\ud800-\udbff]$/, '')}…`) : text;
