import type { ModelApi } from './model.ts';
import { MADE_UP_KEY, PROMPT, type Program } from './program.ts';

function message(stopReason: string, blocks: { start: object; delta: object }[]) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const id = `msg_${crypto.randomUUID()}`;
  return [
    {
      type: 'message_start',
      message: { id, type: 'message', role: 'assistant', model: 'scripted', content: [], usage },
    },
    ...blocks.flatMap(({ start, delta }, index) => [
      { type: 'content_block_start', index, content_block: start },
      { type: 'content_block_delta', index, delta },
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason: stopReason }, usage },
    { type: 'message_stop' },
  ];
}

/** Anthropic's Messages API. */
const api: ModelApi = {
  turnPath: /^\/v1\/messages(\?|$)/,
  call: (calls) =>
    message(
      'tool_use',
      calls.map(({ id, name, input }) => ({
        start: { type: 'tool_use', id, name, input: {} },
        delta: { type: 'input_json_delta', partial_json: JSON.stringify(input) },
      })),
    ),
  say: (text) =>
    message('end_turn', [{ start: { type: 'text', text: '' }, delta: { type: 'text_delta', text } }]),
  resultOf({ messages }, id) {
    const { content } = messages.flatMap((each) => each.content).find((block) => block.tool_use_id === id);
    return typeof content === 'string' ? content : content.map(({ text }) => text).join('\n');
  },
};

export const claudeCode: Program = {
  api,
  configure: ({ modelUrl }) => ({
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: MADE_UP_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
    DISABLE_ERROR_REPORTING: '1',
  }),
  args: ['--print', PROMPT, '--permission-mode', 'manual', '--allowedTools', 'Bash,Edit,Write'],
  // Without this it has no such tool, and its shell's `grep` is another program.
  searchArgs: ['--allowedTools', 'Grep'],
  shell: (command) => ({ name: 'Bash', input: { command } }),
  shellIn: (folder, command) => ({ name: 'Bash', input: { command: `cd ${folder} && ${command}` } }),
  background: (command) => ({ name: 'Bash', input: { command, run_in_background: true } }),
  search: (pattern) => ({ name: 'Grep', input: { pattern, glob: '*', output_mode: 'content' } }),
  create: (path, content) => ({ name: 'Write', input: { file_path: path, content } }),
  replaceLine: (path, before, after) => [
    // It refuses to edit a file that it has not read.
    { name: 'Read', input: { file_path: path } },
    { name: 'Edit', input: { file_path: path, old_string: before, new_string: after } },
  ],
};
