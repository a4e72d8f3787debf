import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { folderWith } from '../connection.fixture.ts';
import { LastGood, readRotatingFile, ROTATION_GRACE_MS } from './rotating-files.ts';

const fileWith = (content) => join(folderWith({ secret: content }), 'secret');

test.each(['a b', 'a b\n', '\uFEFFa b\r\n', ' a b \n\n'])('%j holds the secret "a b"', (content) => {
  expect(readRotatingFile(fileWith(content))).toBe('a b');
});

test.each([
  ['\n', 'is empty'],
  [Buffer.from('secret', 'utf16le'), 'is not UTF-8 text'],
  [Buffer.from([0xff]), 'is not UTF-8 text'],
  [Buffer.alloc(2 ** 20 + 1, 'a'), 'at most 1 MiB'],
])('a file that holds no secret is refused with the reason (%#)', (content, reason) => {
  expect(() => readRotatingFile(fileWith(content))).toThrow(reason);
});

test('a file that stays away withdraws its secret', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [file, lastGood] = [fileWith('a'), new LastGood()];
  const read = () => lastGood.read(() => readRotatingFile(file));
  read();
  rmSync(file);
  expect(read()).toBe('a');
  vi.advanceTimersByTime(ROTATION_GRACE_MS);
  expect(read).toThrow('cannot be read (ENOENT)');
});
