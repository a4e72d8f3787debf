import type { JsonObject } from '@countersign/core';
import { draftYaml } from '../import/draft-yaml.ts';
import type { Draft, DraftAction } from './draft.ts';

const HEADER = [
  "Drafted from an MCP server's tool list. As it stands, every call waits for a person.",
  'Descriptions and schemas are what the server said, and your agent will read them. Review them first.',
  '',
  'Each action is its own target, so its writes take turns, and one that gets no answer holds up its next.',
  'A write that a tool answers with an error is recorded as unknown. With `hold_after_error: false` it holds up nothing.',
  'Better: name what each action touches, such as file/{{ args.path }}, narrow the targets of the agent, and drop that key.',
];

const actionOf = (connection: string, { name, tool, description, claimsToRead, args }: DraftAction) => ({
  description,
  effect: claimsToRead ? 'read' : 'irreversible',
  connection,
  args,
  target: `${connection}/${name}`,
  apply: { tool, arguments: '{{ args }}', hold_after_error: claimsToRead ? undefined : false },
  recovery: claimsToRead
    ? undefined
    : { owner: 'operator', instructions: 'Reverse it by hand at the target.' },
});

const notesOn = ({ claimsToRead, notes }: DraftAction) => [
  claimsToRead
    ? 'The server claims that this only reads. If it can change anything, make it irreversible.'
    : 'No `observe` yet: reviewers see no state, and a change made while it waits goes unnoticed.',
  ...notes,
];

export const yamlOf = ({ actions, leftOut }: Draft, name: string, connection: JsonObject): string =>
  draftYaml({
    comments: [
      ...HEADER,
      ...leftOut.map(({ tool, reason }) => `Left out ${JSON.stringify(tool)}. ${reason}`),
    ],
    connections: { [name]: { type: 'mcp', ...connection } },
    targets: [`${name}/**`],
    actions: actions.map((action) => ({
      name: action.name,
      definition: actionOf(name, action),
      comments: notesOn(action),
    })),
  });
