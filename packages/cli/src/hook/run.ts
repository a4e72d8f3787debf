import { isUtf8 } from 'node:buffer';
import { writeSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { isFields, type Fields } from './fields.ts';
import { handle } from './handle.ts';
import {
  AGENT_NAMES,
  DEFAULT_URL,
  DEFAULT_WAIT_SECONDS,
  FAIL_AS_JSON,
  GRACE_SECONDS,
  MAX_WAIT_SECONDS,
} from './options.ts';
import { messageOf } from './refusal.ts';

const MAX_INPUT_BYTES = 64 * 1024 * 1024;
/** How long a hook that was told to end may spend on withdrawing its proposal. */
const WITHDRAWAL_MS = 1500;
const PARENT_CHECK_MS = 250;

function exitSaying(words: string, code: number, descriptor = 2): never {
  try {
    writeSync(descriptor, `${words}\n`);
  } finally {
    process.exit(code);
  }
}

/** All four agents block a call on exit code 2 with plain text. Most let it run on any other failure. */
function block(cause: unknown): never {
  const reason = `Countersign blocked this call. ${messageOf(cause)}`;
  if (process.argv.includes(FAIL_AS_JSON)) exitSaying(JSON.stringify({ decision: 'deny', reason }), 2, 1);
  exitSaying(reason, 2);
}

function readOptions(args: string[], env: NodeJS.ProcessEnv) {
  const flag = { type: 'string' } as const;
  const { values, positionals } = parseArgs({
    args: args.filter((word) => word !== FAIL_AS_JSON),
    allowPositionals: true,
    options: { folder: flag, url: flag, wait: flag },
  });
  const { folder, url = env.COUNTERSIGN_URL ?? DEFAULT_URL, wait = String(DEFAULT_WAIT_SECONDS) } = values;
  const agent = AGENT_NAMES.find((name) => name === positionals.join(' '));
  if (!agent) throw new Error(`Name one agent: ${AGENT_NAMES.join(', ')}.`);
  if (!/^\d+$/.test(wait) || Number(wait) > MAX_WAIT_SECONDS)
    throw new Error(`--wait must be a whole number from 0 to ${MAX_WAIT_SECONDS}.`);
  return { agent, folder, url: url.replace(/\/$/, ''), waitSeconds: Number(wait), env, cwd: process.cwd() };
}

async function readMessage(): Promise<Fields> {
  const chunks: Buffer[] = [];
  let size = 0;
  await new Promise((resolve, reject) => {
    process.stdin.on('end', resolve).on('error', reject);
    process.stdin.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > MAX_INPUT_BYTES) reject(new Error("The hook's input is over 64 MiB."));
      else chunks.push(chunk);
    });
  });
  const bytes = Buffer.concat(chunks);
  try {
    const message: unknown = isUtf8(bytes) && JSON.parse(bytes.toString().trim());
    if (isFields(message)) return message;
  } catch {
    // The parser's own words would quote the input.
  }
  throw new Error("The hook's input is not a JSON object in UTF-8.");
}

async function answer(args: string[], signal: AbortSignal): Promise<void> {
  const options = readOptions(args, process.env);
  const limitSeconds = options.waitSeconds + GRACE_SECONDS;
  setTimeout(() => block(`The hook had no answer after ${limitSeconds} seconds.`), limitSeconds * 1000);
  // Writing to a pipe that nobody reads fails, and every agent overlooks a space.
  const requireListener = () => void writeSync(1, ' ');
  const handled = await handle(await readMessage(), { ...options, signal, requireListener });
  signal.throwIfAborted();
  if ('warning' in handled) exitSaying(handled.warning, 1);
  if (typeof handled.reply === 'string') exitSaying(handled.reply, 2);
  if (handled.reply === undefined) process.exit(0);
  process.stdout.write(JSON.stringify(handled.reply), (error) => (error ? block(error) : process.exit(0)));
}

/** The whole process of `countersign hook`. Whatever goes wrong in it blocks the call. */
export function runHook(args: string[]): void {
  const ending = new AbortController();
  process.on('uncaughtException', block);
  const end = (reason: string) => {
    ending.abort(new Error(reason));
    setTimeout(() => block(reason), WITHDRAWAL_MS);
  };
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.on(name, () => end(`The hook was ended by ${name}.`));
  // An agent that gives up may end only the shell that started us.
  const parent = process.ppid;
  setInterval(() => process.ppid === parent || end('The agent stopped waiting.'), PARENT_CHECK_MS);
  answer(args, ending.signal).catch(block);
}
