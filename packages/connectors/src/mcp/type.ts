import { messageOf } from '@countersign/core';
import { RE2JS } from 're2js';
import type { z } from 'zod';
import { ACCESS_RULES } from '../access/checks.ts';
import type { AccessRules, ConfigFault, ConnectorType, Keeper } from '../connector.ts';
import { fault, keysIn, validateReadOnly, validateWriteOnly } from '../steps.ts';
import { mcpAddressing } from './addressing.ts';
import type { ConnectionToLogIn, LoginDialog } from './login.ts';
import { credentialSchema, reasonToRefuseSettings, settingsSchema, stepSchema } from './schema.ts';
import type { McpCredential, McpRequest, McpSettings, McpStep, McpTool } from './schema.ts';

/** `^` or `\A`, after any flags. */
const ANCHORED = /^(\(\?[a-zA-Z-]+\))?(\^|\\A)/;

const UNANCHORED =
  'Begin it with ^, as in "^(Error: )?ENOENT". Errors often quote the arguments, so an agent could otherwise make one match.';

const validatePatterns = (step: McpStep): ConfigFault[] =>
  keysIn(step, ['absent_error', 'no_effect_error']).flatMap((key) => {
    try {
      RE2JS.compile(step[key] ?? '');
      return ANCHORED.test(step[key] ?? '') ? [] : [fault(key, UNANCHORED)];
    } catch (error) {
      return [fault(key, `Write a regular expression in RE2 syntax: ${messageOf(error)}.`)];
    }
  });

const validateAccess: AccessRules<McpSettings, McpCredential>['validate'] = (settings, credentials) =>
  settings.command === undefined
    ? ACCESS_RULES.validate(settings, credentials)
    : (['read', 'write'] as const).flatMap((use) =>
        keysIn(credentials[use] ?? {}, ['oauth', 'login', 'certificate']).map((key) => ({
          path: [use, key],
          message: 'needs a connection with url. A command gets its secrets through env.',
        })),
      );

export const mcpType: ConnectorType<McpSettings, McpStep, McpRequest, McpCredential> = {
  settings: settingsSchema,
  credential: credentialSchema,
  step: stepSchema,
  access: { ...ACCESS_RULES, validate: validateAccess },
  givesToolResults: true,
  // As long as the official clients wait, which is what servers are written for.
  defaultTimeout: '60s',
  validateStep(step, { use, settings }) {
    const message = reasonToRefuseSettings(settings);
    return [
      ...(message === undefined ? [] : [{ path: [], message }]),
      ...validatePatterns(step),
      ...validateWriteOnly(step, ['no_effect_error', 'hold_after_error'], use),
      ...(['absent_error', 'one_page', 'lossy_text'] as const).flatMap((key) =>
        validateReadOnly(step, key, use),
      ),
    ];
  },
  addressing: mcpAddressing,
  open: async (settings, context) => (await import('./connector.ts')).openMcp(settings, context),
};

const LISTING_TIMEOUT_MS = 30_000;
/** For a credential that gets no tokens. */
const IDLE_KEEPER: Keeper = {
  id: '',
  connection: '',
  loginsFolder: '',
  conceal() {},
  async share() {},
  onTokenRefused() {},
};

/** Starts or reaches a server, lists all its tools, and lets it go. `${NAME}` must be filled in. */
export async function listMcpTools(
  connection: z.input<typeof settingsSchema>,
  secrets: McpCredential | undefined,
  folder: string,
  keeper = IDLE_KEEPER,
): Promise<McpTool[]> {
  const context = { folder, keeper, timeoutMs: LISTING_TIMEOUT_MS };
  return (await import('./client.ts')).listOnce(settingsSchema.parse(connection), secrets, context);
}

/** Has a person authorise a connection in their browser, and stores the tokens. `${NAME}` must be filled in. */
export async function logInToMcp(
  connection: ConnectionToLogIn,
  dialog: LoginDialog,
): Promise<{ canRefresh: boolean }> {
  return (await import('./login.ts')).logIn(connection, dialog);
}
