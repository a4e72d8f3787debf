import { setImmediate as yieldToOthers } from 'node:timers/promises';
import {
  countValues,
  fail,
  MAX_JSON_VALUES,
  ok,
  TooManyValuesError,
  WEIGHT_OF_VALUE,
} from '@countersign/core';
import type { Json, Refusal, Result } from '@countersign/core';
import type { Principal } from '@countersign/identity';
import { turnToWorkOn } from '@countersign/process';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { parseBody } from './input.ts';
import { MAX_BODY_BYTES } from './problem.ts';
import { Room, type Release, type RoomLimits } from './room.ts';

const MIB = 1024 * 1024;

/** Every stop and every vote fits in this. */
export const SMALL_BODY_BYTES = 64 * 1024;

export interface BodyLimits {
  /** Bytes that are being received, or wait to be parsed. Nothing here is shared, so a slow sender delays only itself. */
  readonly arriving: RoomLimits;
  /** The weight of parsed bodies. Work on a body takes several times its weight in memory. */
  readonly small: RoomLimits;
  readonly large: RoomLimits;
}

/** The wait must leave a sender time within the server's time-out for receiving a request. */
const maxWaitMs = 10_000;

/** The heaviest body weighs just under 10 MiB, so one caller cannot keep even that from another. */
export const BODY_LIMITS: BodyLimits = {
  arriving: { each: 16 * MIB, all: Infinity, maxWaitMs },
  small: { each: 8 * MIB, all: Infinity, maxWaitMs },
  large: { each: 8 * MIB, all: 20 * MIB, maxWaitMs },
};

const NO_ROOM: Refusal = {
  code: 'overloaded',
  message: 'Too many bytes of requests are being worked on. Try again shortly.',
};

/** A parsed body. Call `release` once nothing refers to it any more. */
export interface Body {
  readonly value: Json | undefined;
  readonly release: Release;
}

const releaseNothing: Release = () => undefined;

/** By name, since an agent can mint as many tokens as it likes. */
export const callerOf = ({ kind, name }: Principal): string => `${kind} ${name}`;

/** Keeps the bodies of requests within a budget, first as bytes and then as values. */
export class Bodies {
  private readonly rooms: Record<keyof BodyLimits, Room>;
  private readonly arriving = new WeakMap<FastifyRequest, { principal: Principal; release: Release }>();

  constructor(
    { arriving, small, large }: BodyLimits,
    private readonly signalFor: (reply: FastifyReply) => AbortSignal,
  ) {
    this.rooms = { arriving: new Room(arriving), small: new Room(small), large: new Room(large) };
  }

  /** Call this before the body is read. While it waits, the body stays with its sender. */
  async expect(principal: Principal, reply: FastifyReply): Promise<Refusal | undefined> {
    const { headers } = reply.request;
    const isChunked = headers['transfer-encoding'] !== undefined;
    const bytes = isChunked ? MAX_BODY_BYTES : Number(headers['content-length'] ?? 0);
    // A body that says it is too large is refused unread.
    if (bytes === 0 || bytes > MAX_BODY_BYTES) return undefined;
    // Each kind waits in a line of its own, so that a small request never waits behind a large one.
    const kind = isChunked ? 'chunked' : bytes <= SMALL_BODY_BYTES ? 'small' : 'large';
    const release =
      kind === 'small' && principal.kind === 'person'
        ? releaseNothing
        : await this.take('arriving', `${kind} ${callerOf(principal)}`, bytes, reply);
    if (!release) return NO_ROOM;
    if (reply.raw.destroyed) release();
    else reply.raw.on('close', release);
    this.arriving.set(reply.request, { principal, release });
    return undefined;
  }

  isExpected(request: FastifyRequest): boolean {
    return this.arriving.has(request);
  }

  /** Takes the body out of the request, and parses it once there is room. Throws an `InputError` for bad JSON. */
  async parse(reply: FastifyReply): Promise<Result<Body>> {
    const { request } = reply;
    const arrival = this.arriving.get(request);
    const bytes = request.body as Buffer | undefined;
    request.body = undefined;
    if (!arrival || !bytes) return ok({ value: undefined, release: releaseNothing });
    const valueCount = countValues(bytes);
    if (valueCount > MAX_JSON_VALUES) throw new TooManyValuesError(MAX_JSON_VALUES);
    const size = bytes.length <= SMALL_BODY_BYTES ? 'small' : 'large';
    const weight = bytes.length + WEIGHT_OF_VALUE * valueCount;
    const release =
      size === 'small' && arrival.principal.kind === 'person'
        ? releaseNothing
        : await this.take(size, callerOf(arrival.principal), weight, reply);
    arrival.release();
    if (!release) return fail(NO_ROOM);
    try {
      if (size === 'large') await turnToWorkOn(weight);
      return ok({ value: parseBody(bytes), release });
    } catch (error) {
      release();
      throw error;
    }
  }

  private take(name: keyof BodyLimits, caller: string, amount: number, reply: FastifyReply) {
    const room = this.rooms[name];
    return room.takeNow(caller, amount) ?? this.wait(room, caller, amount, reply);
  }

  private async wait(room: Room, caller: string, amount: number, reply: FastifyReply) {
    const release = await room.take(caller, amount, this.signalFor(reply));
    // Work on the store may never yield, and one body after another would then keep out every other request.
    await yieldToOthers();
    return release;
  }
}
