import { isJsonObject, type Json, type JsonObject } from '@countersign/core';

export interface Patience {
  /** How long one request may be held. */
  readonly waitMs: number;
  /** How often the client asks again by itself, when it is answered with `input_required`. */
  readonly rounds: number;
}

/** What the gateway must allow for in a client. MCP has no way to declare these, so they go by the client's name. */
export interface Habits {
  /** How long a call may be held, if that is less than for other clients. */
  readonly maxWaitMs: number | undefined;
  /** Its model reads only the structured content of a result, if there is any. */
  readonly prefersStructured: boolean;
  /** Set if a second error from one tool ends its run, so that "still waiting" must be put off. */
  readonly patience: Patience | undefined;
  /** The largest message that it reads, if that is less than for other clients. */
  readonly maxMessageBytes: number | undefined;
}

/**
 * The Python SDK's default name, which OpenAI Agents keeps. That gives up after 5 s, whatever progress it hears, and
 * takes neither tasks nor further rounds.
 */
const PYTHON_SDK = 'mcp';
const PYTHON_SDK_WAIT_MS = 3500;
/** FastMCP's default name, which Pydantic AI keeps. */
const FASTMCP = 'fastmcp';
/** Pydantic AI gives up on a request after 300 s, whatever progress it hears. */
const FASTMCP_WAIT_MS = 280_000;
const FASTMCP_ROUNDS = 10;

/** The Python SDK's limit on an event, since its version 2. A reply is a stream of events if progress was asked for. */
const PYTHON_EVENT_BYTES = 1024 * 1024;

const CLIENT_INFO = 'io.modelcontextprotocol/clientInfo';

const objectIn = (value: Json | undefined): JsonObject => (isJsonObject(value) ? value : {});

/** Before revision 2026-07-28 a client names itself only once, so its session id carries the name to later requests. */
export function sessionIdFor({ params }: JsonObject, random: string): string {
  const { name } = objectIn(objectIn(params).clientInfo);
  return name === PYTHON_SDK || name === FASTMCP ? `${random}.${name}` : random;
}

export function habitsOf({ params }: JsonObject, session: string | undefined): Habits {
  const meta = objectIn(objectIn(params)._meta);
  const { name = session?.split('.')[1] } = objectIn(meta[CLIENT_INFO]);
  // LangChain has FastMCP's name too, and copes with errors. Unlike Pydantic AI, it asks for no progress.
  // A plain FastMCP program cannot be told from Pydantic AI, so whatever follows from this must be right for both.
  const mayBePydantic = name === FASTMCP && meta.progressToken !== undefined;
  // Earlier revisions have no `input_required`.
  const rounds = CLIENT_INFO in meta ? FASTMCP_ROUNDS : 0;
  const readsPythonEvents =
    (name === PYTHON_SDK || name === FASTMCP) && CLIENT_INFO in meta && meta.progressToken !== undefined;
  return {
    maxMessageBytes: readsPythonEvents ? PYTHON_EVENT_BYTES : undefined,
    maxWaitMs: name === PYTHON_SDK ? PYTHON_SDK_WAIT_MS : undefined,
    prefersStructured: mayBePydantic,
    patience: mayBePydantic ? { waitMs: FASTMCP_WAIT_MS, rounds } : undefined,
  };
}

export interface Waits {
  /** How soon a call must answer, so that its client is still listening, unless it is held in rounds. */
  readonly waitMs: number;
  /** Set if a call that makes a proposal is held in rounds. */
  readonly firstPatience: Patience | undefined;
  /** Set if a call that waits again, or repeats a write, is held in rounds. */
  readonly patience: Patience | undefined;
}

/** A client that says how long it can wait gets its first answer by then, and no request of its is held for longer. */
export function waitsOf(
  { maxWaitMs, patience }: Habits,
  configuredMs: number,
  askedMs: number | undefined,
): Waits {
  const waitMs = Math.min(configuredMs, askedMs ?? maxWaitMs ?? Infinity);
  if (askedMs === undefined) return { waitMs, firstPatience: patience, patience };
  if (!patience || askedMs === 0) return { waitMs, firstPatience: undefined, patience: undefined };
  const shortened = { ...patience, waitMs: Math.min(patience.waitMs, askedMs) };
  return { waitMs, firstPatience: undefined, patience: shortened };
}
