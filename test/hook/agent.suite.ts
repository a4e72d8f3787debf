import { expect, test } from 'vitest';
import { edit, WAITING } from './calls.ts';

export function agentSuite(place, agent) {
  test('a harmless command runs at once, through the installed command line', async () => {
    const talk = place.converse(agent);
    const call = talk.shell('cat README.md');
    const { stdout, exitCode } = await place.launch(place.commandOf(agent), JSON.stringify(call.message))
      .ended;
    expect([exitCode, stdout]).toEqual([
      0,
      {
        'claude-code': '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}',
        codex: '',
        gemini: '{"decision":"allow"}',
        cursor: '{"permission":"allow"}',
      }[agent],
    ]);
    await call.after({ tool_response: 'A shop.', tool_output: 'A shop.' });
    expect(await talk.recorded(1)).toMatchObject([{ status: 'executed', agent, allowedBy: ['harmless'] }]);
  });

  test('any other command waits for the person, and a rejection reaches the model', async () => {
    const talk = place.converse(agent);
    const verdict = talk.shell('git status; rm -r src').before(WAITING);
    const [proposal] = await talk.recorded(1);
    await place.developer.reject(await place.developer.until(proposal, 'pending'), 'Keep src.');
    expect(await verdict).toMatchObject({ runs: false, reason: expect.stringContaining('Keep src.') });
  });

  test('a repeat joins the proposal that was still waiting, and runs once', async () => {
    const talk = place.converse(agent);
    const first = await talk.asked(talk.shell('npm publish'));
    expect(await talk.asked(talk.shell('npm publish'))).toMatchObject({ id: first.id });
    await talk.event('stop');
    await place.developer.vote(first);
    expect(await talk.shell('npm publish').before()).toMatchObject({ runs: true });
    expect((await talk.asked(talk.shell('npm publish'))).id).not.toBe(first.id);
  });

  test("a reviewer's edit runs in place of the call, or the model is told to make it", async () => {
    const talk = place.converse(agent);
    const call = talk.shell('rm -r src');
    const revision = await edit(place, await talk.asked(call), { command: 'rm -r build' });
    const verdict = await call.before();
    const isTold = agent === 'cursor' || agent === 'codex';
    if (isTold) {
      expect(verdict).toMatchObject({ runs: false, reason: expect.stringContaining('\nrm -r build') });
      expect(await talk.shell('rm -r src').before()).toMatchObject({ runs: false });
      expect(await talk.shell('rm -r build').before()).toMatchObject({ runs: true });
    } else {
      expect(verdict).toMatchObject({ runs: true, input: { command: 'rm -r build' } });
      const { reply } = await call.after({ tool_input: verdict.input });
      expect(reply.hookSpecificOutput.additionalContext).toContain('rm -r build');
    }
    expect(await place.developer.read(revision)).toMatchObject({
      status: isTold ? 'executing' : 'executed',
    });
  });
}
