import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { listMcpTools, logInToMcp, type Keeper, type McpTool } from '@countersign/connectors';
import { InputError, messageOf, REDACTED, type JsonObject } from '@countersign/core';
import { withLoginDialog } from '../terminal/login-dialog.ts';

const TIMEOUT_MS = 30_000;
/** Anything shorter would be found inside the names of tools and arguments. */
const MIN_SECRET_LENGTH = 8;

/** Lists a server's tools under a login that is then thrown away, since there is no data folder for it yet. */
export async function listToolsAfterLogin(name: string, settings: JsonObject): Promise<McpTool[]> {
  const loginsFolder = mkdtempSync(join(tmpdir(), 'countersign-login-'));
  const remove = () => rmSync(loginsFolder, { recursive: true, force: true });
  process.once('exit', remove);
  const secrets = new Set<string>();
  const keeper: Keeper = {
    id: loginsFolder,
    connection: name,
    loginsFolder,
    conceal(secret) {
      if (secret.length >= MIN_SECRET_LENGTH) secrets.add(secret);
    },
    share: () => Promise.resolve(),
    onTokenRefused: () => undefined,
  };
  // The server's own words may echo a token.
  const scrub = (words: string) =>
    [...secrets].reduce((text, secret) => text.replaceAll(secret, REDACTED), words);
  const [credential, folder] = [{ login: {} }, process.cwd()];
  try {
    const context = { keeper, folder, timeoutMs: TIMEOUT_MS };
    await withLoginDialog((dialogFor) =>
      logInToMcp({ settings, credential, use: 'read', context }, dialogFor("listing the server's tools")),
    );
    const tools = await listMcpTools(settings, credential, folder, keeper);
    return JSON.parse(scrub(JSON.stringify(tools))) as McpTool[];
  } catch (error) {
    throw new InputError(`Cannot list the server's tools: ${scrub(messageOf(error))}`);
  } finally {
    process.off('exit', remove);
    remove();
  }
}
