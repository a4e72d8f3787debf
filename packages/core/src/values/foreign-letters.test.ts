import { expect, test } from 'vitest';
import { cutAtForeignLetters, foreignLettersIn } from './foreign-letters.ts';

const found = (text) => [...foreignLettersIn(text)].map(({ script, letter }) => `${script} ${letter}`);

test.each([
  ['billing@ex\u0430mple.com', ['Cyrillic \u0430']],
  ['\u0410pple', ['Cyrillic \u0410']],
  ['g\u03bf\u03bfgle', ['Greek \u03bf', 'Greek \u03bf']],
  ['p\u03b1ypal', ['Greek \u03b1']],
  ['\u03bdisa', ['Greek \u03bd']],
  ['I\u0392AN', ['Greek \u0392']],
  ['D\u041589370400', ['Cyrillic \u0415']],
  ['AB12\u0421', ['Cyrillic \u0421']],
  ['Оплатите cчёт', ['Latin c']],
  ['amaz\u0585n', ['Armenian \u0585']],
  ['\u13AAcme', ['Cherokee \u13AA']],
  ['exa\u{1D5C6}ple', ['Mathematical \u{1D5C6}']],
  ['sh\u05e1p', ['Hebrew \u05e1']],
  ['sh\u0ed0p', ['Lao \u0ed0']],
  ['sh\u3147p', ['Hangul \u3147']],
  ['請求先はex\u0430mpleです', ['Cyrillic \u0430']],
  ['pay@\u0430\u0440\u0435.com', ['Cyrillic \u0430', 'Cyrillic \u0440', 'Cyrillic \u0435']],
  ['cafe\u0301\u0455', ['Cyrillic \u0455']],
])('a letter from another script is found in %s', (text, letters) => {
  expect(found(text)).toEqual(letters);
});

test.each([
  '新しいiPhoneとiPadのTシャツをAかBで注文しました。サーバーは二〇二六年に',
  'iPhone을 A와B 중에서 PC방에서 샀어요 ㅇㅋ',
  '我买了T恤和卡拉OK机，用A或B都行',
  'Оплатите счёт в IT-компании до 5го числа, файл отчёт.pdf, сайт пример.рф',
  'Η παραγγελία σας στο e-shop στάλθηκε με DHL',
  '5\u00b5m 5\u03bcm 3\u03bcmol 10k\u03a9 10k\u2126 ΔT Δtime 2πr hν TNFα NF-κB',
  'Ünïcödé Straße İstanbul Việt Nam 1º Hawaiʻi',
  'ซื้อiPhoneและiPadใหม่ وGoogle בGoogle',
  String.raw`"Привет\nмир\tда\u00a0нет" %dшт`,
])('nothing is found in %s', (text) => {
  expect(found(text)).toEqual([]);
});

test('a word is judged whole, though it is shown in parts', () => {
  expect(cutAtForeignLetters(['ex', '\u0430', 'mple'])).toEqual([
    ['ex'],
    ['', { index: 2, letter: '\u0430', script: 'Cyrillic' }, ''],
    ['mple'],
  ]);
});
