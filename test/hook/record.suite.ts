import { expect, test } from 'vitest';
import { listen, patchOf, WAITING } from './calls.ts';

export function recordSuite(place) {
  test('a failing test is an ordinary result, ten times over', async () => {
    const talk = place.converse('claude-code');
    for (let round = 0; round < 10; round++) {
      const call = talk.shell('npm test');
      await talk.started(call);
      await call.after({ error: 'Exit code 1\n2 failed' }, 'PostToolUseFailure');
    }
    const failing = { status: 'executed', result: { failed: true, output: 'Exit code 1\n2 failed' } };
    expect(await talk.recorded(10)).toMatchObject(Array(10).fill(failing));
  });

  test('equal calls side by side are paired with their ends, though Gemini gives no id', async () => {
    const talk = place.converse('gemini');
    const calls = ['ls', 'ls', 'pwd', 'ls'].map((command) => talk.shell(command));
    expect(await Promise.all(calls.map((call) => call.before()))).toMatchObject(
      Array(4).fill({ runs: true }),
    );
    await Promise.all(
      calls.map((call) => call.after({ tool_response: { llmContent: call.message.tool_input.command } })),
    );
    for (const { args, result } of await talk.recorded(4)) expect(result).toEqual({ output: args.command });
  });

  test('a command with no word of its end is unknown, jams nothing, and is settled by a late word', async () => {
    const talk = place.converse('codex');
    const call = talk.shell('npm run dev');
    const proposal = await talk.started(call);
    await talk.event('Interrupt');
    expect(await place.developer.read(proposal)).toMatchObject({ status: 'unknown' });
    await talk.started(talk.shell('npm run dev'));
    await call.after({ tool_response: 'Stopped.' });
    expect(await place.developer.read(proposal)).toMatchObject({
      status: 'executed',
      result: { output: 'Stopped.' },
    });
  });

  test('a command that Gemini says was cancelled is unknown, as if it had said nothing', async () => {
    const talk = place.converse('gemini');
    const call = talk.shell('make install');
    const proposal = await talk.started(call);
    const llmContent = '<untrusted_context>\nCommand was cancelled by user before it could complete.';
    await call.after({ tool_response: { llmContent } });
    expect(await place.developer.read(proposal)).toMatchObject({ status: 'unknown' });
  });

  test('a patch that silently failed had no effect, even once a second has changed the file', async () => {
    const talk = place.converse('codex');
    place.write('price.txt', '1\n');
    const [first, second] = ['+2', '+3'].map((line) =>
      talk.call('apply_patch', patchOf('*** Update File: price.txt', '-1', line)),
    );
    const proposals = [await talk.started(first), await talk.started(second)];
    place.write('price.txt', '3\n');
    await second.after({ tool_response: 'Success.' });
    await talk.event('stop');
    const ended = await Promise.all(proposals.map(place.developer.read));
    expect(ended).toMatchObject([{ final: true, outcome: 'none' }, { outcome: 'done' }]);
  });

  test("a call that Cursor's own prompt refused had no effect", async () => {
    const talk = place.converse('cursor');
    const call = talk.shell('make');
    const proposal = await talk.started(call);
    await call.after({ failure_type: 'permission_denied', error_message: 'Skipped' }, 'postToolUseFailure');
    expect(await place.developer.read(proposal)).toMatchObject({ final: true, outcome: 'none' });
  });

  test('a read with no word of its end leaves nothing for an operator to settle', async () => {
    const talk = place.converse('gemini');
    await talk.call('read_file', { file_path: 'README.md' }).before();
    await talk.event('stop');
    expect(await talk.recorded(1)).toMatchObject([{ final: true }]);
  });

  test('a command that Codex turns into a patch ends when the patch is asked about', async () => {
    const talk = place.converse('codex');
    const patch = patchOf('*** Add File: via-shell.txt', '+hi');
    const shell = talk.shell(`apply_patch <<'END'\n${patch.command}\nEND`);
    const proposal = await talk.started(shell);
    await talk.asked(talk.call('apply_patch', patch, { parent_tool_use_id: shell.message.tool_use_id }));
    expect(await place.developer.read(proposal)).toMatchObject({ final: true });
  });

  test('the end of a session withdraws what still waits', async () => {
    const talk = place.converse('gemini');
    const proposal = await talk.asked(talk.shell('make'));
    await talk.event('end');
    expect(await place.developer.read(proposal)).toMatchObject({ status: 'cancelled' });
  });

  test('a wait outlasts an outage, and an outcome that met no server is sent at the end of the turn', async () => {
    const talk = place.converse('claude-code');
    let [isDown, dropped] = [false, 0];
    const { url } = await listen(async (request, response) => {
      if (isDown) return void (dropped++, request.socket.destroy());
      const body = Buffer.concat(await request.toArray());
      const { method, headers } = request;
      const answer = await fetch(place.system.url + request.url.replace(/wait=25/, 'wait=0'), {
        method,
        headers,
        body: method === 'POST' ? body : undefined,
      });
      response.writeHead(answer.status).end(await answer.text());
    });
    const call = talk.shell('make');
    const verdict = call.before({ url, ...WAITING });
    const proposal = await place.developer.until((await talk.recorded(1))[0], 'pending');
    isDown = true;
    await expect.poll(() => dropped).toBeGreaterThan(0);
    await place.developer.vote(proposal);
    isDown = false;
    expect(await verdict).toMatchObject({ runs: true });
    isDown = true;
    expect(await call.after({ tool_response: { stdout: 'Built.' } }, 'after', { url })).toHaveProperty(
      'warning',
    );
    isDown = false;
    await call.after({}, 'Stop', { url });
    expect(await place.developer.read(proposal)).toMatchObject({
      status: 'executed',
      result: { output: 'Built.' },
    });
  });
}
