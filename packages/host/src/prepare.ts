import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import {
  fileVariableOf,
  settingsOf,
  variablesIn,
  type Document,
  type Environment,
} from '@countersign/config';
import { InputError, SIGNERS, type SignerName } from '@countersign/core';
import {
  createKeys,
  createNamesSecret,
  keyFileOf,
  KEYRING_FILE,
  NAMES_FILE,
  readKeyring,
  readNamesSecret,
  readSigningKey,
  replaceSecretFile,
} from '@countersign/log';
import { isServerUrl } from '@countersign/store';
import { KAFKA_VARIABLES } from './bus.ts';
import { holdsEveryKey } from './keys-folder.ts';
import {
  dataFolderOf,
  keysFolderOf,
  locationOf,
  reachesLog,
  withLog,
  withoutAccount,
  type LocalOptions,
} from './log.ts';
import { ensureSealingKey, planSealingFiles } from './sealing-keys.ts';

const ENV_FILE = 'service.env';
/** The only ones that erase, and so the only ones that get the URL in `COUNTERSIGN_ERASER_STORE`. */
const ERASERS: readonly SignerName[] = ['projector', 'admin'];
const SHARED_VARIABLES = [
  ...KAFKA_VARIABLES,
  'COUNTERSIGN_KAFKA',
  'COUNTERSIGN_PUBLIC_URL',
  'COUNTERSIGN_METRICS_TOKEN',
];

/** The variables of the configuration that one service reads. */
function variablesOf(signer: SignerName, document: Document): string[] {
  const connections = Object.values(document.connections);
  const observing = connections.map((connection) => [settingsOf(connection), connection.read]);
  const sections: Record<SignerName, unknown> = {
    proposer: [observing, document.gateway, document.public_url],
    policy: [],
    approval: [document.sign_in, document.notifications, document.public_url],
    executor: [observing, connections.map(({ write }) => write)],
    projector: [],
    admin: [],
  };
  return [...new Set(variablesIn(sections[signer]))].sort();
}

/** In the quoting that Node, Compose and a shell all read alike. */
function envLine(name: string, value: string): string {
  const quote = value.includes("'") ? '"' : "'";
  const line = `${name}=${quote}${value}${quote}\n`;
  const isAmbiguous = quote === '"' ? /["$`\\]/.test(value) : value.endsWith('\\');
  if (isAmbiguous || (parseEnv(line) as Environment)[name] !== value) {
    throw new InputError(
      `The value of ${name} cannot be quoted in an env file. Unset it here, and give it to its service directly.`,
    );
  }
  return line;
}

async function ensureKeys(options: LocalOptions, into: string): Promise<void> {
  const folder = dataFolderOf(options);
  const has = (name: string) => existsSync(join(keysFolderOf(options), name));
  if (has(KEYRING_FILE) && has(NAMES_FILE)) return;
  if (reachesLog(options)) return withLog(options, () => Promise.resolve(), 'create');
  if (has(KEYRING_FILE)) {
    // Keys made by the first release have no names' secret yet, so one is created. But if a service's folder has one,
    // ours was lost and must not be replaced.
    const wasHandedOut = SIGNERS.some((signer) => existsSync(join(into, signer, 'keys', NAMES_FILE)));
    if (!wasHandedOut && holdsEveryKey(keysFolderOf(options))) createNamesSecret(keysFolderOf(options), true);
    return;
  }
  // No log is made here, so a later command that forgets --store fails rather than writes to the wrong one.
  createKeys(keysFolderOf(options));
  writeFileSync(join(folder, '.gitignore'), '*\n');
}

function storeFor(options: LocalOptions): string | undefined {
  const location = locationOf(options);
  if (isServerUrl(location)) return location;
  return existsSync(location) ? resolve(location) : undefined;
}

/** What is left of a URL without the account, and without the settings that may differ from one account to another. */
function logNamedBy(url: string): string {
  const [place, query] = withoutAccount(url).split('?');
  return `${place} ${new URLSearchParams(query).get('namespace') ?? ''}`;
}

function eraserStoreFor(store: string | undefined, environment: Environment): string | undefined {
  const eraserStore = environment.COUNTERSIGN_ERASER_STORE;
  if (!eraserStore) return store;
  if (store === undefined || logNamedBy(store) !== logNamedBy(eraserStore)) {
    throw new InputError(
      'COUNTERSIGN_ERASER_STORE must name the same server and log as COUNTERSIGN_STORE, with another account.',
    );
  }
  return eraserStore;
}

/** Writes a data folder for each service, with its own key, the public keyring, the names' secret and its own variables. */
export async function prepareServices(
  options: LocalOptions,
  { into, document, environment }: { into: string; document: Document; environment: Environment },
) {
  await ensureKeys(options, into);
  const source = keysFolderOf(options);
  const keyring = readKeyring(join(source, KEYRING_FILE));
  const { secret } = readNamesSecret(source);
  const store = storeFor(options);
  const eraserStore = eraserStoreFor(store, environment);
  const tracing = Object.keys(environment).filter((name) => name.startsWith('OTEL_'));

  const ofConnections = variablesIn(document.connections);
  const asFile = (name: string) => (ofConnections.includes(name) ? [fileVariableOf(name)] : []);

  // Whatever can be refused is refused before a file changes.
  const plans = SIGNERS.map((signer) => {
    readSigningKey(source, signer, keyring);
    const folder = join(into, signer);
    const earlier = join(folder, 'keys', KEYRING_FILE);
    if (existsSync(earlier) && readKeyring(earlier).logId !== keyring.logId)
      throw new InputError(`${folder} holds the keys of another log. Choose another folder.`);
    if (
      existsSync(join(folder, 'keys', NAMES_FILE)) &&
      readNamesSecret(join(folder, 'keys')).secret !== secret
    ) {
      throw new InputError(
        `${folder} holds another ${NAMES_FILE} than ${source}. Keep the one that the log was written with, and delete the other.`,
      );
    }
    const values: Environment = {
      ...environment,
      COUNTERSIGN_STORE: ERASERS.includes(signer) ? eraserStore : store,
    };
    const needed = variablesOf(signer, document);
    const shared = signer === 'admin' ? [] : [...SHARED_VARIABLES, ...tracing];
    const variables = [
      ...new Set([...needed.flatMap((name) => [name, ...asFile(name)]), 'COUNTERSIGN_STORE', ...shared]),
    ].filter((name) => values[name]);
    const text = variables.map((name) => envLine(name, values[name] ?? '')).join('');
    const missing = needed.filter((name) => ![name, ...asFile(name)].some((given) => values[given]));
    return { service: signer, folder, variables, missing, text };
  });

  ensureSealingKey(source);
  const writeSealingFiles = planSealingFiles(source, {
    proposer: join(into, 'proposer', 'keys'),
    admin: join(into, 'admin', 'keys'),
  });

  // Every service must know a new key before one signs with it.
  for (const { folder } of plans) {
    mkdirSync(join(folder, 'keys'), { recursive: true, mode: 0o700 });
    for (const name of [KEYRING_FILE, NAMES_FILE])
      replaceSecretFile(join(folder, 'keys', name), readFileSync(join(source, name), 'utf8'));
  }
  writeSealingFiles();
  return plans.map(({ text, ...plan }) => {
    const { service, folder } = plan;
    const key = readFileSync(keyFileOf(source, service), 'utf8');
    replaceSecretFile(keyFileOf(join(folder, 'keys'), service), key);
    replaceSecretFile(join(folder, ENV_FILE), text);
    writeFileSync(join(folder, '.gitignore'), '*\n');
    return plan;
  });
}
