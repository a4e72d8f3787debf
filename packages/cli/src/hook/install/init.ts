import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { loadConfiguration } from '@countersign/config';
import { decodeUtf8, InputError, listIssued, messageOf, TOKENS } from '@countersign/core';
import { dataFolderOf, withLog, type LocalOptions } from '@countersign/host/log';
import { createToken } from '@countersign/host/tokens';
import { examplePath, hookPath } from '../../package.ts';
import { print, visible } from '../../terminal/text.ts';
import { isFields, sha256 } from '../fields.ts';
import { DEFAULT_URL, DEFAULT_WAIT_SECONDS, defaultFolder, tokenFileOf, type AgentName } from '../options.ts';
import { ifPresent, writePrivately } from '../own-files.ts';
import { isWithin, realPathOf } from '../paths.ts';
import { choicesIn, entriesOf, HOSTS, quoted, type Installation } from './entries.ts';
import { mergeHooks, ourCommandsIn, type Merged } from './settings.ts';

const LOOPBACK = ['127.0.0.1', 'localhost', '[::1]'];

export interface InitOptions extends Partial<LocalOptions> {
  readonly url?: string;
  readonly wait?: number;
  readonly project?: boolean;
}

/** What an earlier `init` on this machine put in a settings file. A file that cannot be read is reported when it is merged. */
function earlierChoices(file: string, agent: AgentName) {
  try {
    return ourCommandsIn(decodeUtf8(readFileSync(file)))
      .map(choicesIn)
      .find((choices) => choices && existsSync(dirname(tokenFileOf(choices.folder, agent))));
  } catch {
    return undefined;
  }
}

function mergedSettings(file: string, installation: Installation): Merged {
  const { agent } = installation;
  try {
    const saved = ifPresent(() => decodeUtf8(readFileSync(file))) ?? '';
    return mergeHooks(saved, entriesOf(installation), agent === 'cursor' ? { version: 1 } : {});
  } catch (cause) {
    throw new InputError(`${file}: ${messageOf(cause)} Nothing was changed.`, { cause });
  }
}

/** Keeps a link a link, and the file's mode. Gives false if the file had this text already. */
function save(file: string, text: string): boolean {
  const real = realPathOf(file);
  if (ifPresent(() => readFileSync(real, 'utf8')) === text) return false;
  mkdirSync(dirname(real), { recursive: true });
  const mode = statSync(real, { throwIfNoEntry: false })?.mode;
  const draft = `${real}.${process.pid}.draft`;
  writeFileSync(draft, text, { mode });
  if (mode !== undefined) chmodSync(draft, mode);
  renameSync(draft, real);
  return true;
}

/** Keeps a token that still works. */
async function provideToken(agent: AgentName, local: LocalOptions): Promise<void> {
  const file = tokenFileOf(dirname(local.config), agent);
  const configuration = await loadConfiguration(local.config);
  const hash = sha256(ifPresent(() => readFileSync(file, 'utf8').trim()) ?? '');
  await withLog(
    local,
    async (log) => {
      const tokens = await log.reader.load(TOKENS);
      const works = listIssued(tokens).some(
        ({ tokenId, tokenHash, name, expiresAtMs }) =>
          tokenHash === hash &&
          name === agent &&
          !tokens.revoked.has(tokenId) &&
          (expiresAtMs ?? Infinity) > Date.now(),
      );
      if (!works) writePrivately(file, `${(await createToken(log, configuration, agent)).token}\n`);
    },
    'create',
  );
}

function refuseWithinProject(home: string, ...paths: string[]): void {
  const project = realPathOf(process.cwd());
  const inside = paths.find((path) => isWithin(project, realPathOf(resolve(path))));
  if (inside && !isWithin(project, home))
    throw new InputError(
      `${inside} is inside this project, where the agent could read Countersign's keys. Choose a place outside it, or leave out --config and --data.`,
    );
}

function warningsAbout(
  agent: AgentName,
  file: string,
  { settings, isLoose }: Merged,
  isProject: boolean,
): string[] {
  const { title } = HOSTS[agent];
  const isOff =
    settings.disableAllHooks === true ||
    (isFields(settings.hooksConfig) && settings.hooksConfig.enabled === false);
  return [
    isOff && `${file} turns all hooks off. Nothing is gated until you change that.`,
    isLoose &&
      agent !== 'gemini' &&
      `${file} has comments or trailing commas. If ${title} does not list the hooks, take those out.`,
    isProject &&
      `${file} now names paths on this machine, so keep it out of git. ${title} may ignore it until you trust the folder.`,
  ].flatMap((warning) => (warning ? [`warning: ${warning}`] : []));
}

function provideStarter(config: string): string {
  if (existsSync(config)) return `Kept ${config}.`;
  writeFileSync(config, readFileSync(examplePath('coding-agent', 'countersign.yaml')), { flag: 'wx' });
  const cases = join(dirname(config), 'cases.yaml');
  if (!existsSync(cases)) writeFileSync(cases, readFileSync(examplePath('coding-agent', 'cases.yaml')));
  return `Wrote ${config}, which allows a few harmless reads and asks you about the rest.`;
}

function stepsHere(agent: AgentName, url: string, { config, data }: LocalOptions): string[] {
  const flags = `--config ${quoted(config)}${data ? ` --data ${quoted(resolve(data))}` : ''}`;
  const [isDefault, { port }] = [url === DEFAULT_URL, new URL(url)];
  return [
    `1. Start Countersign, and keep it running. While it is down, ${HOSTS[agent].title} can use no tool.`,
    `     countersign serve ${flags}${isDefault || !port ? '' : ` --port ${port}`}`,
    '2. In another terminal, get a link to the inbox, where you decide.',
    `     countersign sign-in developer ${flags}${isDefault ? '' : ` --url ${quoted(url)}`}`,
  ];
}

const stepsElsewhere = (agent: AgentName, url: string, tokenFile: string) => [
  `1. Ask whoever runs ${url} for a token for ${agent}. The server needs the actions of examples/coding-agent.`,
  `2. Save the token in ${tokenFile}. Until then, ${HOSTS[agent].title} can use no tool.`,
];

/** `countersign init --for AGENT`. Running it again changes only what is out of date. */
export async function initFor(agent: AgentName, options: InitOptions): Promise<void> {
  if (process.platform === 'win32')
    throw new InputError('The hooks need a POSIX shell. On Windows, use WSL.');
  const { env } = process;
  const { project: isProject = false } = options;
  const [home, host] = [realPathOf(resolve(env.HOME || homedir())), HOSTS[agent]];
  if (isProject && realPathOf(process.cwd()) === home)
    throw new InputError("This is your home folder. Run this in a project's folder, or leave out --project.");
  const [userFile, projectFile] = [resolve(host.userFile(home, env)), resolve(host.projectFile)];
  const [file, otherFile] = isProject ? [projectFile, userFile] : [userFile, projectFile];
  const earlier = earlierChoices(file, agent);
  const waitSeconds = options.wait ?? earlier?.waitSeconds ?? DEFAULT_WAIT_SECONDS;
  const address = options.url ?? earlier?.url ?? DEFAULT_URL;
  if (!/^https?:\/\/[^/@?#]+\/?$/.test(address) || !URL.canParse(address))
    throw new InputError(`--url must be an origin, such as ${DEFAULT_URL}.`);
  const url = new URL(address).origin;
  const config = resolve(options.config ?? join(earlier?.folder ?? defaultFolder(env), 'countersign.yaml'));
  const [folder, local] = [dirname(config), { config, data: options.data, store: options.store }];
  if (options.config ?? options.data) refuseWithinProject(home, config, dataFolderOf(local));
  const merged = mergedSettings(file, {
    agent,
    node: process.execPath,
    program: hookPath(),
    folder,
    url,
    waitSeconds,
  });

  // Only the host of a server can make its tokens.
  const isElsewhere = options.config === undefined && !LOOPBACK.includes(new URL(url).hostname);
  const tokenFile = tokenFileOf(folder, agent);
  // People keep ~/.config in git.
  const ignoreFile = join(dirname(tokenFile), '.gitignore');
  if (!existsSync(ignoreFile)) writePrivately(ignoreFile, '*\n');
  const outcome = isElsewhere ? [] : [provideStarter(config)];
  if (!isElsewhere) await provideToken(agent, local);
  const hasChanged = save(file, merged.text);

  const lines = [
    ...outcome,
    `${hasChanged ? 'Put the hooks in' : 'The hooks were already in'} ${file}. They gate ${host.title} in ${isProject ? 'this' : 'every'} project.`,
    ...warningsAbout(agent, file, merged, isProject),
    ...(otherFile !== file && earlierChoices(otherFile, agent)
      ? [`warning: ${otherFile} has the hooks too, so you may be asked twice. Take them out of one file.`]
      : []),
    '',
    ...(isElsewhere ? stepsElsewhere(agent, url, tokenFile) : stepsHere(agent, url, local)),
    `3. ${host.lastStep}`,
  ];
  print(...lines.map(visible));
}
