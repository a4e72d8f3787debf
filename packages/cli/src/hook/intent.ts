import type { Fields } from './fields.ts';

/** What a tool would do to one file. */
export type FileEdit = { readonly path: string } &
  /** `fit` gives the content what the tool keeps of the old text, such as its line endings. */
  (
    | {
        readonly kind: 'write';
        readonly content: string;
        readonly fit?: (content: string, before: string) => string;
      }
    | { readonly kind: 'delete' }
    /** `change` is given the file's text, or null if there is no such file. */
    | {
        readonly kind: 'change';
        readonly change: (before: string | null) => string;
        readonly moveTo?: string;
      }
    /** Only one part of the file is shown, such as a notebook's cell. */
    | {
        readonly kind: 'part';
        readonly show: (file: string) => { part: string; before: string; after: string };
      }
  );

/** What a tool looks for in the text of files. */
export interface Search {
  readonly pattern: string;
  readonly isLiteral?: boolean;
  /** It also enters `.git` and whatever git ignores. */
  readonly ignoresNothing?: boolean;
}

/** What a tool call would do, in terms that are the same for every agent. */
export type Intent =
  | {
      readonly action: 'run_command';
      readonly command: string;
      readonly folder?: string;
      readonly options: Fields;
    }
  | { readonly action: 'edit_files'; readonly edits: readonly FileEdit[] }
  /** `patterns` are globs, which are looked for under each path. */
  | {
      readonly action: 'read_files';
      readonly paths: readonly string[];
      readonly patterns?: readonly (string | undefined)[];
      /** Is there if the search cannot be kept out of hidden files. */
      readonly search?: Search;
    }
  | { readonly action: 'use_web' | 'use_tool' | 'housekeeping' };
