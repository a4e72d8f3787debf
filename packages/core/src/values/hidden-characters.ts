/** Characters that a reader cannot see, or that change how their neighbours look. */
export const HIDDEN_CHARACTER =
  /[\p{Cc}\p{Cf}\p{Co}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800]|(?! )\p{Zs}/gu;

export const codePointOf = (character: string): string =>
  `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;

const escapeUnit = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** JSON in which every hidden character is escaped. It is safe to show, and a parser reads the same value. */
export const visibleJson = (value: unknown, indent = 2): string =>
  JSON.stringify(value ?? null, null, indent).replace(HIDDEN_CHARACTER, (found) =>
    found === '\n' ? found : found.split('').map(escapeUnit).join(''),
  );
