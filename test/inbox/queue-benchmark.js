// Times the queue page with many proposals waiting: `node test/inbox/queue-benchmark.js [COUNT]`, after a build.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const COUNT = Number(process.argv[2] ?? 10_000);
const [SENDERS, SAMPLES, MAX_SETTLING_SECONDS] = [32, 21, 300];
const PROGRAM = join(import.meta.dirname, '..', '..', 'dist', 'countersign.js');
const CONFIG = `version: 1
agents: { bot: { actions: [post_letter], targets: ["**"] } }
people: { reviewer: { roles: [approver] } }
connections: { mail: { type: http, environment: production, url: "http://127.0.0.1:4000" } }
actions:
  post_letter:
    { effect: irreversible, connection: mail, manual: true, target: "letter/{{ args.id }}",
      args: { type: object, properties: { id: { type: string } } }, recovery: { instructions: Write again. } }
policy: [{ name: letters, then: ask, expires: 24h }]`;

const cwd = mkdtempSync(join(tmpdir(), 'countersign-queue-'));
writeFileSync(join(cwd, 'countersign.yaml'), CONFIG);
const run = (...args) => String(execFileSync(process.execPath, [PROGRAM, ...args], { cwd })).trim();
const authorization = `Bearer ${run('token', 'create', 'bot')}`;
const server = spawn(process.execPath, [PROGRAM, 'serve', '--port', '0', '--log-level', 'silent'], { cwd });
process.on('SIGTERM', () => process.exit(1));
process.on('exit', () => {
  server.kill('SIGKILL');
  rmSync(cwd, { recursive: true });
});
const [url] = /http\S+/.exec(await once(server.stdout, 'data'));
const post = (path, body) =>
  fetch(url + path, {
    method: 'POST',
    headers: { authorization, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });

let sent = 0;
async function send() {
  while (sent < COUNT) {
    const id = String(sent++);
    const response = await post('/v1/proposals', { action: 'post_letter', args: { id }, key: id });
    const reply = await response.text();
    if (!response.ok) throw new Error(reply);
  }
}
await Promise.all(Array.from({ length: SENDERS }, send));

const secret = new URL(run('sign-in', 'reviewer')).hash.slice(1);
const signedIn = await post('/inbox/sign-in/link', { name: 'reviewer', secret });
const cookie = signedIn.headers.getSetCookie()[0].split(';')[0];
const load = async (path) => (await fetch(url + path, { headers: { cookie } })).text();
for (let seconds = 0; !(await load('/inbox')).includes(`"count">${COUNT.toLocaleString('en')}<`); seconds++) {
  if (seconds > MAX_SETTLING_SECONDS) throw new Error('Not every proposal reached the queue.');
  await sleep(1000);
}

for (const path of ['/inbox', '/inbox?text=letter/99']) {
  const timesMs = [];
  while (timesMs.length < SAMPLES) {
    const startMs = performance.now();
    await load(path);
    timesMs.push(performance.now() - startMs);
  }
  console.log(`${path}: median ${timesMs.sort((a, b) => a - b)[(SAMPLES - 1) / 2].toFixed(0)} ms`);
}
process.exit(0);
