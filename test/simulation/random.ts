/** The only source of chance in a run: the sfc32 generator. */
export class Random {
  a = 0x9e3779b9;
  b = 0x243f6a88;
  c;
  count = 1;

  constructor(seed) {
    this.c = seed;
    // Neighbouring seeds begin alike.
    for (let turn = 0; turn < 16; turn++) this.word();
  }

  word() {
    const word = (this.a + this.b + this.count++) | 0;
    this.a = this.b ^ (this.b >>> 9);
    this.b = (this.c + (this.c << 3)) | 0;
    this.c = (((this.c << 21) | (this.c >>> 11)) + word) | 0;
    return word >>> 0;
  }

  chance(probability) {
    return this.word() / 2 ** 32 < probability;
  }

  /** Both ends are included. */
  between(least, most) {
    return least + (this.word() % (most - least + 1));
  }

  pick(items) {
    return items[this.word() % items.length];
  }

  uuid() {
    const [a, b, c, d] = [0, 0, 0, 0].map(() => this.word().toString(16).padStart(8, '0'));
    return `${a}-${b.slice(0, 4)}-${b.slice(4)}-${c.slice(0, 4)}-${c.slice(4)}${d}`;
  }
}
