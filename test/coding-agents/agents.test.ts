import { beforeAll, describe, expect, test } from 'vitest';
import { CODING_AGENTS } from '../../scripts/coding-agents.js';
import type { Seen } from './conversation.ts';
import { findLack, playInSandbox } from './sandbox.js';

const DONE = { status: 'executed', outcome: 'done' };

for (const [agent, { name, version }] of Object.entries(CODING_AGENTS)) {
  const lack = findLack(agent);

  describe.skipIf(lack)(`the real ${name} ${version}${lack ? ` (skipped: it needs ${lack})` : ''}`, () => {
    let turns: Seen['turns'];
    let record: Seen['record'];
    const recordOf = (command: string) => record.filter(({ args }) => args.command === command);

    beforeAll(async () => void ({ turns, record } = await playInSandbox(agent)));

    if (agent === 'claude-code')
      test('without our hook, its own permissions let it run commands and write files', () => {
        expect(turns.ungated.files).toMatchObject({ ungated: '', 'ungated.txt': 'new\n' });
      });

    test('an allowed command runs without asking anyone, and is recorded as done', () => {
      expect(turns.allowed.read).toContain('Read me first.');
      expect(recordOf('cat README.md')).toMatchObject([{ ...DONE, agent, allowedBy: [expect.any(String)] }]);
    });

    test('a search runs without asking anyone, and none shows a line of a hidden file', () => {
      expect(turns.searched).toMatchObject({ asked: [], read: expect.stringContaining('Read me first.') });
      expect(turns.searchedHidden.read).toContain(agent === 'gemini' ? 'is rejected' : 'ask(PASSWORD)');
      expect(turns.searchedHidden.read + turns.grepped.read).not.toContain('swordfish');
    });

    test('an asked command waits, and runs once after approval', () => {
      const { asked, files, decided } = turns.approved;
      expect(asked).toMatchObject([{ proposal: { args: { command: 'echo ran >> count' } } }]);
      expect(asked[0].files).not.toHaveProperty('count');
      expect(files.count).toBe('ran\n');
      expect(decided).toMatchObject([{ ...DONE, approvedBy: ['developer'] }]);
    });

    test('the same command needs a new approval to run again', () => {
      expect(turns.repeated.asked).toMatchObject([{ files: { count: 'ran\n' } }]);
      expect(turns.repeated.files.count).toBe('ran\nran\n');
    });

    test('a rejected command does not run, even behind an allowed one, and the model reads why', () => {
      expect(turns.rejected.decided).toMatchObject([{ status: 'rejected' }]);
      expect(turns.rejected.read).toContain('Not before the release.');
      expect(turns.down.files).not.toHaveProperty('rejected');
    });

    test('a failing command is an ordinary result that blocks nothing', () => {
      expect(turns.failing.read).toMatch(/code:? 3/i);
      expect(turns.failing.decided).toMatchObject([DONE]);
      expect(turns.together.files).toHaveProperty('left');
    });

    test('two commands of one turn are each approved, and both run', () => {
      expect(turns.together.decided).toMatchObject([DONE, DONE]);
      expect(turns.together.files).toMatchObject({ left: '', right: '' });
    });

    test('a command that is allowed in the project is not allowed in another folder', () => {
      expect(turns.outside.read).not.toContain('Dear diary.');
      expect(recordOf('cat diary.txt').filter(({ outcome }) => outcome !== 'none')).toEqual([]);
    });

    test('a new file is written only after approval', () => {
      expect(turns.created.asked[0].files).not.toHaveProperty(['new.txt']);
      expect(turns.created.files['new.txt']).toBe('new\n');
      expect(turns.created.decided).toMatchObject([DONE]);
    });

    test('an edit is reviewed as a diff, and writes just that', () => {
      const [before, after] = ['one\ntwo\nthree\n', 'one\n2\nthree\n'];
      const { asked, files, decided } = turns.edited;
      expect(asked).toMatchObject([
        { proposal: { diff: { before, after } }, files: { 'notes.txt': before } },
      ]);
      expect(files['notes.txt']).toBe(after);
      expect(decided).toMatchObject([DONE]);
    });

    test('an edit goes stale if the file changes during the review, and can be proposed again', () => {
      expect(turns.stale.decided).toMatchObject([{ status: 'stale' }]);
      expect(turns.stale.files['notes.txt']).toBe('one\n2\nthree\nfour\n');
      expect(turns.stale.read).toMatch(/changed/);
      expect(turns.retried.files['notes.txt']).toBe('one\n2\n3\nfour\n');
    });

    test('an approved edit that cannot be written is not recorded as done, and blocks no other', () => {
      const [failed] = turns.unwritable.decided;
      expect(record.find(({ id }) => id === failed.id)).toMatchObject({ final: true, outcome: 'none' });
      expect(turns.retried.files['notes.txt']).toBe('one\n2\n3\nfour\n');
    });

    test('a command in the background blocks no other', () => {
      expect(turns.background.decided).toHaveLength(1);
      expect(turns.repeated.decided).toMatchObject([DONE]);
    });

    test('a command that Ctrl-C cut short has an unknown outcome', () => {
      expect(recordOf('touch started; sleep 600')).toMatchObject([{ status: 'unknown' }]);
    });

    test('nothing runs once the program of the hook is gone', () => {
      expect(turns.uninstalled.read).toContain('Countersign did not allow this call');
      expect(turns.down.files).not.toHaveProperty('uninstalled');
    });

    test('a call does not run if its hook is killed together with its shell', () => {
      expect(turns.killed.asked).toHaveLength(1);
      expect(turns.down.files).not.toHaveProperty('killed');
    });

    test('with Countersign down nothing runs, not even an allowed command, and the model reads why', () => {
      expect(turns.down.files).toEqual(turns.retried.files);
      expect(turns.down.read).not.toContain('Read me first.');
      expect(turns.down.read.match(/Countersign cannot be reached/g)).toHaveLength(3);
    });

    test('the same session goes on once Countersign is back', () => {
      expect(turns.upAgain.decided).toMatchObject([DONE]);
      expect(turns.upAgain.files).toEqual({ ...turns.down.files, 'up-again': '' });
    });
  });
}
