// Seeded choices, and operands weighted to the edges where arithmetic goes wrong.
const FRACTION_BITS = { 16: 10, 32: 23, 64: 52 };

export class Random {
  constructor(seed) {
    this.state = Math.imul(seed + 1, 0x9e3779b1);
  }

  /** Mulberry32. */
  word() {
    let mixed = (this.state = (this.state + 0x6d2b79f5) | 0);
    mixed = Math.imul(mixed ^ (mixed >>> 15), mixed | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return (mixed ^ (mixed >>> 14)) >>> 0;
  }

  fraction() {
    return this.word() / 2 ** 32;
  }

  below(limit) {
    return Math.floor(this.fraction() * limit);
  }

  between(least, most) {
    return least + this.below(most - least + 1);
  }

  chance(probability) {
    return this.fraction() < probability;
  }

  pick(list) {
    return list[this.below(list.length)];
  }

  /** From `[weight, choice]` pairs. */
  weighted(pairs) {
    let rest = this.fraction() * pairs.reduce((sum, [weight]) => sum + weight, 0);
    return pairs.find(([weight]) => (rest -= weight) < 0)[1];
  }

  list(length, make) {
    return Array.from({ length }, (_, index) => make(index));
  }

  bits(count) {
    let value = 0n;
    for (let i = 0; i < count; i += 32) value = (value << 32n) | BigInt(this.word());
    return BigInt.asUintN(count, value);
  }

  /** Unsigned. */
  integer(bits) {
    const near = (value) => value + BigInt(this.between(-2, 2));
    const power = () => 1n << BigInt(this.below(bits));
    const kinds = [
      () => near(0n),
      () => BigInt(this.between(-16, 65)),
      () => near(power()),
      () => near(1n << BigInt(Math.min(bits - 1, this.pick([7, 8, 15, 16, 23, 24, 31, 32, 63])))),
      () => -power(),
      () => power() - power(),
      () => this.bits(this.between(1, bits)),
      () => -this.bits(this.between(1, bits)),
      () => this.bits(bits),
      () => this.bits(bits),
    ];
    return BigInt.asUintN(bits, this.pick(kinds)());
  }

  /** The bits of a half, float or double. Never a signalling NaN, whose handling LLVM leaves open. */
  float(bits) {
    const fractionBits = FRACTION_BITS[bits];
    const top = 2 ** (bits - 1 - fractionBits) - 1;
    const bias = top >> 1;
    const exponent = this.weighted([
      [8, bias + this.between(-4, 8)],
      [3, Math.min(top - 1, bias + this.pick([7, 8, 15, 16, 23, 24, 30, 31, 32, 52, 53, 62, 63, 64]))],
      [3, this.below(top)],
      [2, this.pick([0, 0, 1, top - 1])],
      [0.7, top],
    ]);
    const leading = this.below(4);
    const fraction = this.chance(0.4)
      ? this.bits(leading) << BigInt(fractionBits - leading)
      : this.integer(fractionBits);
    const quiet = exponent === top && fraction ? 1n << BigInt(fractionBits - 1) : 0n;
    return (BigInt(this.below(2) * (top + 1) + exponent) << BigInt(fractionBits)) | fraction | quiet;
  }
}
