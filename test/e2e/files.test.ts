import { existsSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';

const text = { type: 'string' };
const object = (properties) => ({ type: 'object', required: Object.keys(properties), properties });
const recovery = { instructions: 'Apologise.' };

const business = useBusiness({
  killable: true,
  instances: 2,
  files: { 'drive/secret/plan.txt': 'the secret plan', 'drive/docs/readme.txt': 'hello' },
  edit({ agents, connections, actions, policy }) {
    connections.drive = { type: 'files', root: './drive' };
    agents['support-bot'] = {
      actions: ['send_file', 'create_file', 'read_file', 'save_page'],
      targets: ['list/*', 'file/docs/**', 'page/*'],
    };
    actions.send_file = {
      effect: 'irreversible',
      connection: 'shop',
      args: object({ path: text, list: text }),
      target: ['list/{{ args.list }}', 'file/{{ args.path }}'],
      observe: {
        file: { connection: 'drive', read: '{{ args.path }}' },
        list: { get: '/lists/{{ args.list }}', bind: ['members'] },
      },
      checks: [{ require: 'observed.file != null', else: 'not_found' }],
      apply: {
        post: '/lists/{{ args.list }}/messages',
        body: { to: '{{ observed.list.members }}', attachment: '{{ observed.file.content }}' },
      },
      recovery,
    };
    const onFile = { connection: 'drive', target: 'file/{{ args.path }}' };
    actions.read_file = {
      ...onFile,
      effect: 'read',
      args: object({ path: text }),
      apply: { read: '{{ args.path }}' },
    };
    actions.save_page = {
      effect: 'irreversible',
      connection: 'drive',
      args: object({ name: text, text }),
      target: 'page/{{ args.name }}',
      checks: [{ require: "args.name != 'home'", else: 'locked' }],
      apply: { write: 'pages/{{ args.name }}.html', content: '{{ args.text }}' },
      recovery,
    };
    policy.push({ name: 'terms', when: "action.name == 'save_page' && args.name == 'terms'", then: 'deny' });
    actions.create_file = {
      ...onFile,
      effect: 'irreversible',
      args: object({ path: text, text }),
      observe: { file: { read: '{{ args.path }}' } },
      checks: [{ require: 'observed.file == null', else: 'exists' }],
      apply: { write: '{{ args.path }}', content: '{{ args.text }}' },
      recovery,
    };
  },
});
beforeEach(business.reset);
const inDrive = (path) => join(business.system.folder, 'drive', path);

async function proposeSending(name, content = `the ${name} report`) {
  const list = business.target.add('lists', { members: ['a@example.com', 'b@example.com'] });
  business.system.write(`drive/docs/${name}-v1/report.txt`, content);
  symlinkSync(`${name}-v1`, inDrive(`docs/${name}`));
  const proposal = await business.bot.propose('send_file', {
    path: `docs/${name}/report.txt`,
    list: list.id,
  });
  return { name, list, proposal };
}

test('scenario 19: an approved send survives a kill and runs once, unless the file or the list moved', async () => {
  const { system, reviewer } = business;
  const meanwhile = {
    untouched: () => {},
    edited: () => system.write('drive/docs/edited-v1/report.txt', 'another report'),
    renamed: () => renameSync(inDrive('docs/renamed-v1/report.txt'), inDrive('docs/renamed-v1/old.txt')),
    repointed() {
      system.write('drive/docs/repointed-v2/report.txt', 'the repointed report');
      rmSync(inDrive('docs/repointed'));
      symlinkSync('repointed-v2', inDrive('docs/repointed'));
    },
    joined: ({ list }) => list.change({ members: [...list.record.members, 'c@example.com'] }),
  };
  const sends = await Promise.all(Object.keys(meanwhile).map((name) => proposeSending(name)));
  await system.runAsProgram({ withoutExecutors: true });
  for (const { proposal } of sends)
    expect(await reviewer.vote(proposal)).toMatchObject({ status: 'approved' });
  await system.crash(() => sends.forEach((send) => meanwhile[send.name](send)));

  const outcomes = await Promise.all(sends.map(({ proposal }) => reviewer.outcome(proposal)));
  expect(outcomes.map(({ status }) => status)).toEqual(['executed', 'stale', 'stale', 'stale', 'stale']);
  expect(sends.map(({ list }) => list.writesReceived().map(({ body }) => body))).toEqual([
    [{ to: ['a@example.com', 'b@example.com'], attachment: 'the untouched report' }],
    ...[[], [], [], []],
  ]);
});

test('large content is bound by its hash, and exactly those bytes are sent', async () => {
  const { reviewer, system } = business;
  const content = 'a line of a long report\n'.repeat(40_000);
  const [kept, edited] = [await proposeSending('large', content), await proposeSending('grown', content)];
  const shown = await reviewer.read(kept.proposal);
  expect(shown.observed.file.content).toMatchObject({
    sha256: shown.observed.file.sha256,
    bytes: content.length,
  });
  expect(shown.request.body.attachment).toContain(shown.observed.file.sha256);
  expect(JSON.stringify(await reviewer.events(kept.proposal)).length).toBeLessThan(10_000);

  expect(await reviewer.approve(kept.proposal)).toMatchObject({ status: 'executed' });
  expect(kept.list.effects()[0].body.attachment).toBe(content);
  system.write('drive/docs/grown-v1/report.txt', `${content}.`);
  expect(await reviewer.approve(edited.proposal)).toMatchObject({ status: 'stale' });
  expect(edited.list.writesReceived()).toEqual([]);
});

test('scenario 22: two approved creations of one absent file make one file', async () => {
  const { bot, reviewer, system } = business;
  const proposals = [
    await bot.propose('create_file', { path: 'docs/new.txt', text: 'first' }),
    await bot.propose('create_file', { path: 'docs/elsewhere/../new.txt', text: 'second' }),
  ];
  expect(proposals.map(({ target }) => target)).toEqual(['file/docs/new.txt', 'file/docs/new.txt']);
  const outcomes = await Promise.all(
    proposals.map((proposal, index) => system.withToken(reviewer.token, index).approve(proposal)),
  );
  expect(outcomes.map(({ status }) => status).sort()).toEqual(['executed', 'stale']);
  expect(readFileSync(inDrive('docs/new.txt'), 'utf8')).toBe(
    outcomes.find(({ status }) => status === 'executed').args.text,
  );
});

test('neither dots nor a symlink lead out of the scope', async () => {
  const { bot } = business;
  symlinkSync('../secret', inDrive('docs/link'));
  expect(await bot.propose('read_file', { path: 'docs/readme.txt' })).toMatchObject({
    result: { content: 'hello' },
  });
  for (const path of ['docs/../secret/plan.txt', 'docs/link/plan.txt', '../countersign.yaml']) {
    const denied = await bot.propose('read_file', { path });
    expect(denied).toMatchObject({ status: 'denied', code: 'out_of_scope' });
    expect(JSON.stringify(denied)).not.toContain('the secret plan');
  }
  expect(await bot.propose('create_file', { path: 'docs/link/new.txt', text: 'x' })).toMatchObject({
    code: 'out_of_scope',
  });
  expect(existsSync(inDrive('secret/new.txt'))).toBe(false);
});

test('neither a symlink nor capitals lead past a rule or a stop, where the path is more than the name', async () => {
  const { bot, oncall, reviewer, system } = business;
  const save = (name) => bot.propose('save_page', { name, text: 'changed' });
  const pages = ['pages/terms.html', 'pages/prices.html', 'secret/page.html'];
  for (const page of pages) system.write(`drive/${page}`, 'as it was');
  symlinkSync('terms.html', inDrive('pages/legal.html'));
  symlinkSync('prices.html', inDrive('pages/offer.html'));
  symlinkSync('../secret/page.html', inDrive('pages/away.html'));

  const denied = [await save('legal'), await save('Terms'), await save('away')];
  expect(denied.map(({ code }) => code)).toEqual(['policy_denied', 'policy_denied', 'out_of_scope']);
  system.write('drive/pages/home.html', 'as it was');
  symlinkSync('home.html', inDrive('pages/index.html'));
  expect(await save('index')).toMatchObject({ code: 'locked' });
  await oncall.stop({ target: 'page/prices' });
  for (const name of ['offer', 'PRICES'])
    expect(await reviewer.approve(await save(name))).toMatchObject({ status: 'stopped' });
  expect(pages.map((page) => readFileSync(inDrive(page), 'utf8'))).toEqual(Array(3).fill('as it was'));
});
