import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { edit, patchOf, WAITING } from './calls.ts';

export function fileEditSuite(place) {
  const replacing = (talk, file_path) => talk.call('Edit', { file_path, old_string: 'two', new_string: '2' });

  test('is reviewed as a diff of the real file, and its outcome says if something else was written', async () => {
    const talk = place.converse('claude-code');
    const path = place.write('src/naïve list.txt', 'one\r\ntwo\r\n');
    symlinkSync(path, join(place.project, 'list'));
    const call = replacing(talk, 'list');
    const proposal = await talk.started(call);
    expect(proposal).toMatchObject({
      summary: 'Files: change src/naïve list.txt',
      diff: { before: 'one\r\ntwo\r\n', after: 'one\r\n2\r\n' },
    });
    writeFileSync(path, 'other');
    await call.after({ tool_response: {} });
    expect(await place.developer.read(proposal)).toMatchObject({
      outcome: 'done',
      result: { differs_from_review: true },
    });
  });

  test.for([
    ['elsewhere', (path) => writeFileSync(path, 'two\nmore\n')],
    ['so that the edit no longer fits', (path) => writeFileSync(path, 'three\n')],
    ['into a link', (path) => (rmSync(path), symlinkSync(place.write('twin.txt', 'two\n'), path))],
  ])('goes stale if the file changes %s', async ([name, change]) => {
    const talk = place.converse('claude-code');
    const path = place.write(`${name}.txt`, 'two\n');
    const verdict = replacing(talk, path).before(WAITING);
    const proposal = await place.developer.until((await talk.recorded(1))[0], 'pending');
    change(path);
    await place.developer.vote(proposal);
    expect(await verdict).toMatchObject({ runs: false, reason: expect.stringContaining('stale') });
    expect(await place.developer.read(proposal)).toMatchObject({ status: 'stale' });
  });

  test("takes a reviewer's text as the tool's input, except in a patch", async () => {
    const path = place.write('edited.txt', 'one\ntwo\n');
    const editAfter = (proposal) =>
      edit(place, proposal, { files: [{ ...proposal.args.files[0], after: 'one\nII\n' }] });
    const [claude, codex] = [place.converse('claude-code'), place.converse('codex')];
    await editAfter(await claude.asked(replacing(claude, path)));
    const input = { file_path: path, old_string: 'one\ntwo\n', new_string: 'one\nII\n' };
    expect(await replacing(claude, path).before()).toMatchObject({ runs: true, input });

    const patch = (line) => codex.call('apply_patch', patchOf('*** Update File: edited.txt', '-two', line));
    await editAfter(await codex.asked(patch('+2')));
    expect(await patch('+2').before()).toMatchObject({
      runs: false,
      reason: expect.stringContaining('one\nII\n'),
    });
    expect(await patch('+II').before()).toMatchObject({ runs: true });
  });

  test('that is too large to review is refused, with advice', async () => {
    const call = place
      .converse('cursor')
      .call('Write', { file_path: 'big.txt', content: 'x'.repeat(5_000_000) });
    expect(await call.before()).toMatchObject({
      runs: false,
      reason: expect.stringContaining('smaller steps'),
    });
  });

  test('of several files is one proposal', async () => {
    const talk = place.converse('codex');
    place.write('old.txt', 'gone\n');
    const patch = patchOf('*** Add File: new.txt', '+hello', '*** Delete File: old.txt');
    expect(await talk.asked(talk.call('apply_patch', patch))).toMatchObject({
      summary: 'Files: create new.txt, delete old.txt',
      diff: { before: [{ text: null }, { text: 'gone\n' }], after: [{ text: 'hello\n' }, { text: null }] },
    });
  });
}
