import { join } from 'node:path';
import type { ModelApi } from './model.ts';
import { MADE_UP_KEY, PROMPT, type Program, save } from './program.ts';

const content = (parts: object[]) => [
  {
    candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }],
    usageMetadata: { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 },
  },
];

/** Google's Gemini API. */
const api: ModelApi = {
  turnPath: /:streamGenerateContent/,
  call: (calls) => content(calls.map(({ id, name, input }) => ({ functionCall: { id, name, args: input } }))),
  say: (text) => content([{ text }]),
  resultOf({ contents }, id) {
    const results = contents.flatMap(({ parts }) => parts).map((part) => part.functionResponse);
    return Object.values(results.find((result) => result?.id.endsWith(id)).response).join('\n');
  },
};

const SETTINGS = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  security: { auth: { selectedType: 'gemini-api-key' } },
  advanced: { autoConfigureMemory: false },
};

export const gemini: Program = {
  api,
  configure({ home, project, modelUrl }) {
    save(join(home, '.gemini', 'settings.json'), JSON.stringify(SETTINGS));
    save(join(home, '.gemini', 'trustedFolders.json'), JSON.stringify({ [project]: 'TRUST_FOLDER' }));
    return { GOOGLE_GEMINI_BASE_URL: modelUrl, GEMINI_API_KEY: MADE_UP_KEY };
  },
  // Without a named model, it first asks another one which to use.
  args: ['--prompt', PROMPT, '--model', 'gemini-2.5-pro', '--approval-mode', 'yolo'],
  shell: (command) => ({ name: 'run_shell_command', input: { command } }),
  shellIn: (folder, command) => ({ name: 'run_shell_command', input: { command, dir_path: folder } }),
  background: (command) => ({ name: 'run_shell_command', input: { command, is_background: true } }),
  search: (pattern) => ({ name: 'grep_search', input: { pattern } }),
  create: (path, text) => ({ name: 'write_file', input: { file_path: path, content: text } }),
  replaceLine: (path, before, after) => [
    {
      name: 'replace',
      input: { file_path: path, instruction: 'Replace the line.', old_string: before, new_string: after },
    },
  ],
};
