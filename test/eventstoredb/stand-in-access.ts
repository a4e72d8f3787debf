import users from '@eventstore/db-client/generated/users_pb.js';
import { status } from '@grpc/grpc-js';
import { failure } from './stand-in-wire.ts';

// The accounts and access rules of the EventStoreDB stand-in.

const ADMINS = '$admins';
const EVERY_ACCOUNT = '$all';

const accessDenied = () => failure(status.PERMISSION_DENIED, 'Access Denied', { exception: 'access-denied' });

function lastJsonOf(log, stream) {
  const records = log.read(stream);
  return Array.isArray(records) ? JSON.parse(Buffer.from(records.at(-1).data).toString()) : undefined;
}

/** A stream's own rules come first, then those in `$settings`, and then the server's defaults. */
function rolesFor(log, right, stream) {
  if (stream.startsWith('$$')) return rolesFor(log, { $r: '$mr', $w: '$mw' }[right], stream.slice(2));
  const isSystem = stream.startsWith('$');
  return (
    lastJsonOf(log, `$$${stream}`)?.$acl?.[right] ??
    lastJsonOf(log, '$settings')?.[isSystem ? '$systemStreamAcl' : '$userStreamAcl']?.[right] ??
    (isSystem ? ADMINS : EVERY_ACCOUNT)
  );
}

/** `accounts` maps each name to `{ password, groups }`. */
function rolesOf(accounts, { metadata }) {
  const [header] = metadata.get('authorization');
  if (header === undefined) return [];
  const login = Buffer.from(header.slice('Basic '.length), 'base64').toString();
  const [, name, password] = /^(.*?):(.*)$/s.exec(login);
  if (accounts[name]?.password !== password) throw failure(status.UNAUTHENTICATED, 'Unauthenticated');
  return [name, EVERY_ACCOUNT, ...accounts[name].groups];
}

/** `right` is `$r`, `$w` or `$d`. */
export function requireRight(accounts, log, call, right, stream) {
  const roles = rolesOf(accounts, call);
  if (![ADMINS, rolesFor(log, right, stream)].flat().some((role) => roles.includes(role)))
    throw accessDenied();
}

export function usersService(accounts) {
  const asAdmin = (change) => (call, respond) => {
    try {
      if (!rolesOf(accounts, call).includes(ADMINS)) throw accessDenied();
      respond(null, change(call.request.getOptions().toObject()));
    } catch (refusal) {
      respond(refusal);
    }
  };
  return {
    create: asAdmin(({ loginName, password, groupsList }) => {
      if (accounts[loginName]) {
        throw failure(status.ALREADY_EXISTS, 'Conflict.', {
          exception: 'user-conflict',
          'login-name': loginName,
        });
      }
      accounts[loginName] = { password, groups: groupsList };
      return new users.CreateResp();
    }),
    resetPassword: asAdmin(({ loginName, newPassword }) => {
      accounts[loginName].password = newPassword;
      return new users.ResetPasswordResp();
    }),
  };
}
