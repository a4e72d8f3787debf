import { HIDDEN_CHARACTER, type JsonObject } from '@countersign/core';
import { Document, isScalar, visit, type Scalar, type YAMLMap } from 'yaml';
import { visible } from '../terminal/text.ts';

/** Each line stays one line of comment, whatever it quotes. */
const commentOf = (lines: readonly string[]) => lines.map((line) => ` ${visible(line)}`.trimEnd()).join('\n');

export interface DraftedAction {
  /** From `actionNamer`. */
  readonly name: string;
  /** The action as it is to be written. Keys that are undefined are left out. */
  readonly definition: { readonly effect: string; readonly [key: string]: unknown };
  /** The lines above it. */
  readonly comments: readonly string[];
}

export interface DraftedConfiguration {
  /** The lines of comment at the top of the file. */
  readonly comments: readonly string[];
  readonly connections: Readonly<Record<string, JsonObject>>;
  /** The patterns of the targets that the agent may touch. */
  readonly targets: readonly string[];
  readonly actions: readonly DraftedAction[];
}

/** Names are safe here, since they hold only letters, digits and `_-`. */
function policyText(actions: readonly DraftedAction[]): string {
  const reads = actions
    .filter(({ definition }) => definition.effect === 'read')
    .map(({ name }) => `'${name}'`);
  const rule = [
    '  # To let reads run at once, check this list and then uncomment the rule.',
    '  # - name: reads',
    `  #   when: "action.name in [${reads.join(', ')}]"`,
    '  #   then: allow',
  ];
  return ['# With no rule, one approver is asked.', 'policy:', ...(reads.length > 0 ? rule : []), ''].join(
    '\n',
  );
}

const escaped = (character: string) =>
  character === '\n' ? character : `\\U${(character.codePointAt(0) ?? 0).toString(16).padStart(8, '0')}`;

/** A whole configuration, with one agent, one reviewer and no rule that allows anything. */
export function draftYaml({ comments, connections, targets, actions }: DraftedConfiguration): string {
  const document = new Document(
    {
      version: 1,
      agents: { assistant: { actions: actions.map((action) => action.name), targets } },
      people: { reviewer: { roles: ['approver', 'operator'] } },
      connections,
      actions: new Map(actions.map(({ name, definition }) => [name, definition])),
    },
    { aliasDuplicateObjects: false },
  );
  document.commentBefore = commentOf(comments);
  const { items } = document.get('actions') as YAMLMap<Scalar>;
  for (const [index, { key }] of items.entries()) {
    key.commentBefore = commentOf((actions[index] as DraftedAction).comments) || undefined;
    key.spaceBefore = index > 0;
  }
  visit(document, (_, node) => {
    if (!isScalar(node) || typeof node.value !== 'string') return;
    // Only double quotes can hold an escape, and keep `<<` from merging.
    if (node.value === '<<' || visible(node.value) !== node.value) node.type = 'QUOTE_DOUBLE';
  });
  // A reviewer must be able to see all that the model will read.
  const text = document
    .toString({ lineWidth: 0, doubleQuotedAsJSON: true })
    .replace(HIDDEN_CHARACTER, escaped);
  return `${text}\n${policyText(actions)}`;
}
