// Makes Countersign's two accounts on an EventStoreDB server, and sets the access rules unless the server has some.
// It reads ADMIN_URL, SERVICE_PASSWORD and ERASER_PASSWORD, and can be run again.
import { readFileSync } from 'node:fs';
import { EventStoreDBClient, jsonEvent, WrongExpectedVersionError } from '@eventstore/db-client';
import { parseConnectionString } from '@eventstore/db-client/dist/Client/parseConnectionString.js';
import service from '@eventstore/db-client/generated/users_grpc_pb.js';
import users from '@eventstore/db-client/generated/users_pb.js';

const GRPC_ALREADY_EXISTS = 6;

/** @param {string} name */
function variable(name) {
  const value = process.env[name];
  if (!value) throw new Error(`Set ${name}.`);
  return value;
}

/**
 * The client has no methods for accounts, so this uses the parts with which it makes its own calls.
 * @param {EventStoreDBClient} client
 * @param {'create' | 'resetPassword'} method
 * @param {unknown} request
 */
async function callUsers(client, method, request) {
  /** @typedef {Record<typeof method, (...args: unknown[]) => void>} Users */
  /** @typedef {{ getGRPCClient(type: unknown): Promise<Users>, callArguments(options: object): unknown[] }} Parts */
  const parts = /** @type {Parts} */ (/** @type {unknown} */ (client));
  const stub = await parts.getGRPCClient(service.UsersClient);
  await new Promise((resolve, reject) =>
    stub[method](request, ...parts.callArguments({}), (/** @type {Error | null} */ error) =>
      error ? reject(error) : resolve(undefined),
    ),
  );
}

/**
 * @param {EventStoreDBClient} client
 * @param {{ name: string, password: string, groups: string[] }} account
 */
async function ensureAccount(client, { name, password, groups }) {
  const account = new users.CreateReq.Options().setLoginName(name).setFullName(name).setGroupsList(groups);
  try {
    await callUsers(client, 'create', new users.CreateReq().setOptions(account.setPassword(password)));
    console.log(`Made the account ${name}.`);
  } catch (error) {
    if (/** @type {{ code?: number }} */ (error).code !== GRPC_ALREADY_EXISTS) throw error;
    const reset = new users.ResetPasswordReq.Options().setLoginName(name).setNewPassword(password);
    await callUsers(client, 'resetPassword', new users.ResetPasswordReq().setOptions(reset));
    console.log(`Set the password of ${name}.`);
  }
}

/**
 * @param {EventStoreDBClient} client
 * @param {import('@eventstore/db-client').BaseOptions} options
 * @param {{ stream: string, type: string, data: Record<string, unknown> }} rules
 */
async function ensureRules(client, options, { stream, ...event }) {
  try {
    await client.appendToStream(stream, jsonEvent(event), { ...options, expectedRevision: 'no_stream' });
    console.log(`Wrote the rules in ${stream}.`);
  } catch (error) {
    if (!(error instanceof WrongExpectedVersionError)) throw error;
    console.log(`Left the rules in ${stream} as they are.`);
  }
}

async function grantAccess() {
  const url = variable('ADMIN_URL');
  const accounts = [
    { name: 'countersign-service', password: variable('SERVICE_PASSWORD'), groups: ['countersign'] },
    {
      name: 'countersign-eraser',
      password: variable('ERASER_PASSWORD'),
      groups: ['countersign', 'countersign-erasers'],
    },
  ];
  const client = EventStoreDBClient.connectionString(url);
  // An append with credentials of its own is a plain one, which has a time-out.
  const options = { credentials: parseConnectionString(url).defaultCredentials };
  /** @type {unknown} */
  const settings = JSON.parse(readFileSync(new URL('access-rules.json', import.meta.url), 'utf8'));
  const data = /** @type {Record<string, unknown>} */ (settings);
  // The rules go first, because without them any account may delete any stream.
  await ensureRules(client, options, { stream: '$settings', type: 'update-default-acl', data });
  await ensureRules(client, options, {
    stream: '$$$all',
    type: '$metadata',
    data: { $acl: { $r: 'countersign' } },
  });
  for (const account of accounts) await ensureAccount(client, account);
}

try {
  await grantAccess();
} catch (error) {
  // The whole error could hold the URL, and so the password.
  console.error(`Access was not granted: ${error instanceof Error ? error.message : String(error)}`);
  process.exitCode = 1;
}
