import { execFileSync } from 'node:child_process';
import {
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runCommand } from '../support/command.ts';
import { SETTINGS } from './workplace.ts';

function newHome() {
  const home = mkdtempSync(join(tmpdir(), "countersign d'or $USER `id` "));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const [project, folder] = [join(home, 'shop'), join(home, '.config/countersign')];
  for (const name of ['shop', '.claude']) mkdirSync(join(home, name));
  const countersign = (...args) => runCommand(args, { cwd: project, env: { HOME: home } });
  const read = (name) => readFileSync(join(home, name), 'utf8');
  return { home, project, folder, countersign, read };
}

test('init serves a second agent, changes nothing when repeated, and replaces a revoked token', async () => {
  const { folder, countersign, read } = newHome();
  const config = join(folder, 'countersign.yaml');
  const stateOf = (agent) => [read(SETTINGS[agent]), read(`.config/countersign/hooks/${agent}.token`)];
  await countersign('init', '--for', 'gemini');
  const [settings, token] = stateOf('gemini');
  writeFileSync(config, '# Mine.\n', { flag: 'a' });

  expect((await countersign('init', '--for', 'codex')).stdout).toContain('/hooks');
  await countersign('init', '--for', 'gemini');
  expect(stateOf('gemini')).toEqual([settings, token]);
  expect(readFileSync(config, 'utf8')).toContain('# Mine.');
  expect(settings).not.toContain(token.trim());
  expect(statSync(join(folder, 'hooks/gemini.token')).mode & 0o777).toBe(0o600);

  await countersign('token', 'revoke', 'gemini', '--config', config);
  await countersign('init', '--for', 'gemini');
  expect(stateOf('gemini')[1]).not.toBe(token);

  const { command, timeout } = JSON.parse(settings).hooks.BeforeTool[0].hooks[0];
  const printing = command.replace(process.execPath, "printf '%s\\n'");
  const words = execFileSync('/bin/sh', ['-c', printing], { encoding: 'utf8', stdio: 'pipe' }).split('\n');
  expect(words).toContain(folder);
  expect([timeout, settings.includes('$USER')]).toEqual([2 ** 31 - 1, false]);
});

test('init writes through a link, and keeps the mode', async () => {
  const { home, countersign, read } = newHome();
  writeFileSync(join(home, 'dotfile.json'), '{"disableAllHooks": true}', { mode: 0o600 });
  symlinkSync('../dotfile.json', join(home, SETTINGS['claude-code']));
  expect((await countersign('init', '--for', 'claude-code')).stdout).toContain('turns all hooks off');
  expect(lstatSync(join(home, SETTINGS['claude-code'])).isSymbolicLink()).toBe(true);
  expect(statSync(join(home, 'dotfile.json')).mode & 0o777).toBe(0o600);
  expect(JSON.parse(read('dotfile.json')).hooks.PreToolUse[0].hooks).toMatchObject([{ onFailure: 'block' }]);
});

test("--project writes the project's settings, and nothing else there", async () => {
  const { project, countersign, read } = newHome();
  await countersign('init', '--for', 'cursor', '--project');
  expect(JSON.parse(read('shop/.cursor/hooks.json'))).toMatchObject({
    version: 1,
    hooks: { preToolUse: [{ failClosed: true }] },
  });
  expect(execFileSync('find', ['.', '-type', 'f'], { cwd: project, encoding: 'utf8' })).toBe(
    './.cursor/hooks.json\n',
  );
});

test.for([
  ['broken settings', '{\n"model": }', [], 'line 2'],
  ['keys in the project', '{}', ['--config', 'countersign.yaml'], 'inside this project'],
  ['an address that is none', '{}', ['--url', 'localhost'], '--url must be'],
])('init refuses %s, and changes nothing', async ([, saved, flags, cause]) => {
  const { home, folder, countersign, read } = newHome();
  writeFileSync(join(home, SETTINGS['claude-code']), saved);
  const refused = await countersign('init', '--for', 'claude-code', ...flags);
  expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(cause) });
  expect([read(SETTINGS['claude-code']), existsSync(folder)]).toEqual([saved, false]);
});

test('for a server elsewhere, init makes no keys and leaves the token alone', async () => {
  const { folder, countersign, read } = newHome();
  const init = () => countersign('init', '--for', 'codex', '--url', 'https://countersign.example.com');
  expect((await init()).stdout).toContain('hooks/codex.token');
  writeFileSync(join(folder, 'hooks/codex.token'), 'theirs');
  await init();
  expect([read('.config/countersign/hooks/codex.token'), existsSync(join(folder, '.countersign'))]).toEqual([
    'theirs',
    false,
  ]);
});

test('init keeps the address, the wait and the folder that it was given before', async () => {
  const { home, folder, countersign, read } = newHome();
  await countersign('init', '--for', 'codex', '--url', 'https://countersign.example.com', '--wait', '900');
  await countersign('init', '--for', 'gemini', '--config', join(home, 'gate/countersign.yaml'));
  writeFileSync(join(folder, 'hooks/codex.token'), 'theirs');
  const state = () => [SETTINGS.codex, SETTINGS.gemini, '.config/countersign/hooks/codex.token'].map(read);
  const before = state();
  for (const agent of ['codex', 'gemini']) await countersign('init', '--for', agent);
  expect(state()).toEqual(before);
  await countersign('init', '--for', 'codex', '--wait', '300');
  expect(read(SETTINGS.codex)).toContain('--url https://countersign.example.com --wait 300');
});

test('--project warns of hooks that are in both settings, and is refused in the home folder', async () => {
  const { home, countersign } = newHome();
  expect((await countersign('init', '--for', 'gemini')).stdout).not.toContain('asked twice');
  expect((await countersign('init', '--for', 'gemini', '--project')).stdout).toContain('asked twice');
  const refused = await runCommand(['init', '--for', 'gemini', '--project'], {
    cwd: home,
    env: { HOME: home },
  });
  expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('home folder') });
});
