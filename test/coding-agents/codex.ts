import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { ModelApi } from './model.ts';
import { MADE_UP_KEY, type Place, PROMPT, type Program, save } from './program.ts';

function response(items: object[]) {
  const id = `resp_${crypto.randomUUID()}`;
  return [
    { type: 'response.created', response: { id } },
    ...items.map((item) => ({ type: 'response.output_item.done', item })),
    { type: 'response.completed', response: { id } },
  ];
}

/** OpenAI's Responses API. */
const api: ModelApi = {
  turnPath: /^\/v1\/responses$/,
  call: (calls) =>
    response(
      calls.map(({ id, name, input }) =>
        typeof input === 'string'
          ? { type: 'custom_tool_call', call_id: id, name, input }
          : { type: 'function_call', call_id: id, name, arguments: JSON.stringify(input) },
      ),
    ),
  say: (text) => response([{ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] }]),
  resultOf({ input }, id) {
    const { output } = input.find((item) => item.call_id === id && item.type.endsWith('_output'));
    return typeof output === 'string' ? output : output.map(({ text }) => text).join('\n');
  },
};

const settings = ({ project, modelUrl }: Place) => `
model = "gpt-5.5"
model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { apps = false, plugins = false, daemon_auto_start = false, daemon_updates = false }

[model_providers.scripted]
name = "Scripted"
base_url = "${modelUrl}/v1"
env_key = "SCRIPTED_API_KEY"

[projects."${project}"]
trust_level = "trusted"
`;

/** Does what `/hooks` does in the terminal, through the API that Codex has for editors. */
async function trustHooks({ script, project, env }: Place) {
  const child = spawn(process.execPath, [script, 'app-server'], { cwd: project, env });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function ask(method: string, params: object) {
    child.stdin.write(`${JSON.stringify({ id: method, method, params })}\n`);
    for (;;) {
      const { id, result, error } = JSON.parse((await lines.next()).value);
      if (error) throw new Error(`Codex refused ${method}: ${error.message}`);
      if (id === method) return result;
    }
  }
  await ask('initialize', { clientInfo: { name: 'test', version: '1' } });
  const { data } = await ask('hooks/list', { cwds: [project] });
  const trusted = data[0].hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]);
  const edit = { keyPath: 'hooks.state', value: Object.fromEntries(trusted), mergeStrategy: 'upsert' };
  await ask('config/batchWrite', { edits: [edit] });
  child.stdin.end();
  await once(child, 'exit');
}

const patch = (...lines: string[]) => ({
  name: 'apply_patch',
  input: ['*** Begin Patch', ...lines, '*** End Patch', ''].join('\n'),
});

export const codex: Program = {
  api,
  configure(place) {
    save(join(place.home, '.codex', 'config.toml'), settings(place));
    return { SCRIPTED_API_KEY: MADE_UP_KEY };
  },
  trustHooks,
  args: ['exec', PROMPT],
  shell: (cmd) => ({ name: 'exec_command', input: { cmd } }),
  shellIn: (workdir, cmd) => ({ name: 'exec_command', input: { cmd, workdir } }),
  background: (cmd) => ({ name: 'exec_command', input: { cmd, yield_time_ms: 250 } }),
  search: (pattern) => codex.shell(`rg ${pattern} .`),
  create: (path, content) =>
    patch(
      `*** Add File: ${path}`,
      ...content
        .trimEnd()
        .split('\n')
        .map((line) => `+${line}`),
    ),
  replaceLine: (path, before, after) => [patch(`*** Update File: ${path}`, '@@', `-${before}`, `+${after}`)],
};
