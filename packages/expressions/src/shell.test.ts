import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { compileExpression } from './expression.ts';

const analysis = compileExpression('shell(command)');
const shell = (command) => analysis.evaluate({ command });
const wordsIn = (command) => shell(command).commands.map(({ words }) => words);

describe('shell()', () => {
  it('gives each command its program and arguments', () => {
    expect(shell('git status; rm -r x')).toEqual({
      analysed: true,
      commands: [
        { program: 'git', args: ['status'], words: ['git', 'status'] },
        { program: 'rm', args: ['-r', 'x'], words: ['rm', '-r', 'x'] },
      ],
      redirects: [],
    });
  });

  it.each([
    ['a && b || c | d\ne\n', [['a'], ['b'], ['c'], ['d'], ['e']]],
    [`r"m" '-r' my\\ file ""`, [['rm', '-r', 'my file', '']]],
    [`echo 'a; $(b) *' "c | \\$d" "x$"`, [['echo', 'a; $(b) *', 'c | $d', 'x$']]],
    ['git diff HEAD~1 --format=%H -- café.md', [['git', 'diff', 'HEAD~1', '--format=%H', '--', 'café.md']]],
  ])('reads %j', (command, words) => {
    expect(wordsIn(command)).toEqual(words);
  });

  it('lists the files that are redirected, but not descriptors or /dev/null', () => {
    expect(shell('>a cat <b 2>&1 2>/dev/null | tee >>"c d" >&e').redirects).toEqual([
      { operator: '>', path: 'a' },
      { operator: '<', path: 'b' },
      { operator: '>>', path: 'c d' },
      { operator: '>&', path: 'e' },
    ]);
  });

  it.each(
    [
      ...['', ' ', '> x', 'ls "', 'ls &&', 'ls )', 'ls;;', 'ls # ; rm x', '#!/bin/sh\nls', 'ls\r', 'ls\0x'],
      ...[
        'ls $(rm x)',
        'ls `rm x`',
        'ls "$(rm x)"',
        'ls <(rm x)',
        'ls $X',
        'ls "${X}"',
        "ls $'\\x41'",
        'ls $[1]',
      ],
      ...['ls *', 'ls a?', 'ls [ab]', 'ls {a,b}', 'ls ~', 'ls ~/x', 'ls a=~', 'ls =rm', 'ls ^a', 'ls "$=X"'],
      ...['X=1 ls', 'X=1', 'ls &', '! ls', 'time ls', '(ls)', '{ ls; }', 'ls() { rm x; }', '[[ -f x ]]'],
      ...['for x in a; do ls; done', 'cat <<E\nx\nE', 'cat <<< x', 'ls > $X', 'ls {fd}>x', 'ls\u00a0x'],
      `ls ${'a'.repeat(20_000)}`,
      '$('.repeat(8000),
    ].map((command) => [command.slice(0, 30), command]),
  )('does not analyse %j, so no list of programs allows it', (_, command) => {
    const isListed = compileExpression("shell(command).commands.all(c, c.program in ['ls', 'cat'])");
    expect(shell(command).analysed).toBe(false);
    expect(isListed.test({ command })).toBe(false);
  });

  it('refuses what is not text', () => {
    expect(() => shell(['ls'])).toThrow('shell()');
  });
});

describe.skipIf(!existsSync('/bin/bash'))('shell() beside the real thing (needs bash)', () => {
  const PIECES = [
    ...`  ;\n"'\\$~=:*?#!{},x-&()[]é`,
    ' && p ',
    '; p ',
    ' "a b" ',
    "'$x'",
    '\\\n',
    '"\\',
    '\\"',
  ];

  it('reports the very words that bash passes on', () => {
    const texts = fc
      .array(fc.constantFrom(...PIECES), { maxLength: 9 })
      .map((pieces) => `p ${pieces.join('')}`);
    const analysed = [...new Set(fc.sample(texts, { numRuns: 15_000, seed: 1 }))].filter((text) =>
      shell(text).commands.every(({ program }) => program === 'p'),
    );
    const folder = mkdtempSync(join(tmpdir(), 'countersign-shell-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    // A pattern that was taken for a literal would match this.
    writeFileSync(join(folder, 'x'), '');
    const script = `p() { printf '%s\\1' p "$@"; printf '\\2'; }; while IFS= read -rd '' t; do eval "$t"; printf '\\0'; done`;
    const { stdout } = spawnSync('/bin/bash', ['-c', script], {
      cwd: folder,
      env: { PATH: folder, HOME: folder, x: 'expanded' },
      input: analysed.map((text) => `${text}\0`).join(''),
      encoding: 'utf8',
      maxBuffer: 2 ** 26,
    });
    const split = (text, end) => text.split(end).slice(0, -1);
    const passed = split(stdout, '\0').map((output) =>
      split(output, '\x02').map((words) => split(words, '\x01')),
    );

    expect(analysed.length).toBeGreaterThan(300);
    expect(analysed.map((text) => [text, wordsIn(text)])).toEqual(
      analysed.map((text, at) => [text, passed[at]]),
    );
  });
});
