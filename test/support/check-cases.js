// Seeded check files with their inputs and flags. The checks are drawn from the input, so that many of them pass.
import { Random } from '../fuzz/random.js';

// prettier-ignore
const WORDS = ['a', 'b', 'ab', 'aab', 'abab', 'Ab', 'v1', 'v12', 's[0:1]', 'x.y', 'add', 'mov', 'f(x)', '-', 'é', 'a,'];
// prettier-ignore
const NUMBERS = ['0', '1', '2', '3', '10', '007', '-1', '-5', 'ff', 'FF', '0x1f', '255', '9223372036854775807',
  '9223372036854775808', '-9223372036854775808', '18446744073709551615', '18446744073709551616'];
// prettier-ignore
const ATOMS = ['a', 'b', 'v', '1', '.', '.', '[ab]', '[^a]', '[a-z]', '[0-9]', '[^ ]', '[[:alpha:]]', '[[:alnum:]]',
  '[[:space:]]', '[[:punct:]]', '[[:upper:]]', '[]a]', '[a-]', '\\.', '\\[', ' '];
const REPEATS = ['', '', '', '*', '+', '?', '{2}', '{0,2}', '{1,}'];
const WILDCARDS = ['.*', '.+', '[^ ]+', '[^ ]*', '[[:graph:]]+'];
const FORMATS = ['', '', '', '%u,', '%d,', '%x,', '%X,', '%#x,', '%.3u,', '%.2x,', '%.2,'];
const STRINGS = ['X', 'Y', '$G'];
const NUMERICS = ['N', 'M', '$K'];
const DAMAGE = [...'[]{}()#:@$%*+-,|\\ =^', '[[', ']]', '{{', '}}'];
// prettier-ignore
const FLAGS = [
  '--match-full-lines', '--strict-whitespace', '--ignore-case', '--enable-var-scope', '--allow-empty',
  '--allow-deprecated-dag-overlap', '--implicit-check-not=mov', '--implicit-check-not={{v[0-9]$}}', '-DX=ab', '-DY=',
  '-D#N=2', '-D#%x,M=254', '-D#%d,$K=-1', '--comment-prefixes=REM',
];

class Writer {
  /** What each variable is meant to hold. */
  values = new Map();

  constructor(random) {
    this.random = random;
  }

  regex(depth = 0) {
    const { random } = this;
    const atom = () => (depth < 2 && random.chance(0.25) ? `(${this.regex(depth + 1)})` : random.pick(ATOMS));
    const sequence = () => random.list(random.between(1, 3), () => atom() + random.pick(REPEATS)).join('');
    return random.list(random.chance(0.25) ? 2 : 1, sequence).join('|');
  }

  regexFor(word) {
    const escaped = (text) => text.replace(/[.[\]()]/g, '\\$&');
    return this.random.weighted([
      [4, () => this.random.pick(WILDCARDS)],
      [2, () => `${escaped(word[0])}|${escaped(word)}`],
      [2, () => `${this.regex()}|${escaped(word)}`],
      [2, () => this.regex()],
      [0.3, () => `(a|b)(b?)${this.random.pick(['\\2', '\\2*', '(\\2|b)+', '\\1?'])}`],
    ])();
  }

  expression(depth = 0) {
    const { random } = this;
    const operand = () => this.expression(depth + 1);
    const known = NUMERICS.filter((name) => this.values.has(name));
    return random.weighted([
      [3, () => random.pick(known.length > 0 && random.chance(0.9) ? known : [...NUMERICS, '@LINE', '@LINE'])],
      [3, () => random.pick(random.chance(0.7) ? ['0', '1', '2'] : NUMBERS)],
      [depth < 2 ? 2 : 0, () => operand() + random.pick(['+', '-', ' + ']) + operand()],
      [
        depth < 2 ? 2 : 0,
        () => `${random.pick(['add', 'sub', 'mul', 'div', 'min', 'max'])}(${operand()},${operand()})`,
      ],
      [depth < 2 ? 0.5 : 0, () => `(${operand()})`],
    ])();
  }

  numberFor(word) {
    const { random, values } = this;
    const fitting = { '-': '%d,', f: '%x,', F: '%X,' }[word[0]] ?? (word.includes('x') ? '%#x,' : '');
    const format = random.chance(0.8) ? fitting : random.pick(FORMATS);
    const name = random.pick(NUMERICS);
    const isDecimal = (text) => /^-?\d+$/.test(text);
    if (isDecimal(word) && isDecimal(values.get(name))) {
      const step = BigInt(word) - BigInt(values.get(name));
      return `[[#${format}${name}${step < 0 ? '' : '+'}${step}]]`;
    }
    if (random.chance(0.3)) return `[[#${format}${random.pick(['', '', '==', `${name}:`])}${this.expression()}]]`;
    if (random.chance(0.2)) return `[[#${format}]]`;
    values.set(name, word);
    return `[[#${format}${name}:]]`;
  }

  patternFor(word) {
    const { random, values } = this;
    if (NUMBERS.includes(word) && random.chance(0.7)) return this.numberFor(word);
    const holder = STRINGS.find((name) => values.get(name) === word);
    if (holder && random.chance(0.8)) return `[[${holder}]]`;
    const name = random.pick(STRINGS);
    return random.weighted([
      [12, () => word],
      [3, () => `{{${this.regexFor(word)}}}`],
      [3, () => (values.set(name, word), `[[${name}:${this.regexFor(word)}]]`)],
      [0.3, () => random.pick([`[[${name}]]`, '[[@LINE]]', '[[@LINE-1]]', '{{^}}', '{{$}}', word.toUpperCase()])],
    ])();
  }

  /** The directives for one line of the input. */
  directivesFor(words, isFirst) {
    const { random } = this;
    const pattern = (part) => part.map((word) => this.patternFor(word)).join(' ');
    if (words.length === 0) return isFirst ? [] : ['-EMPTY:'];
    const cut = random.between(1, words.length);
    const [head, tail] = [words.slice(0, cut), words.slice(cut)];
    return random.weighted([
      [5, () => [`: ${pattern(words)}`]],
      [isFirst ? 0.1 : 4, () => [`-NEXT:${random.pick([' ', ' ', '', '\t'])}${pattern(words)}`]],
      [2, () => [`: ${pattern(head)}`, ...(tail.length > 0 ? [`-SAME: ${pattern(tail)}`] : [])]],
      [3, () => words.map((word) => `-DAG: ${this.patternFor(word)}`).reverse()],
      [2, () => [`-NOT: ${this.patternFor(random.pick([...WORDS, ...NUMBERS]))}`]],
      [1.5, () => [`-LABEL: ${words.join(' ')}`]],
      [1, () => [`-COUNT-${random.between(1, 2)}: ${pattern(head)}`]],
      [0.5, () => [`{LITERAL}: ${words.join(' ')}`]],
      [1, () => []],
    ])();
  }
}

/** `flags` hold no quote. */
export function checkCase(seed) {
  const random = new Random(seed);
  const writer = new Writer(random);
  const vocabulary = random.list(random.between(2, 6), () => random.pick(random.chance(0.35) ? NUMBERS : WORDS));
  const lines = random.list(random.between(1, 5), () =>
    random.list(random.chance(0.1) ? 0 : random.between(1, 3), () => random.pick(vocabulary)),
  );
  const flags = FLAGS.filter(() => random.chance(0.07));
  const prefixes = random.chance(0.15) ? ['A', 'A-B'] : ['CHECK'];
  if (prefixes.length > 1) flags.push('--check-prefixes=A,A-B', `--allow-unused-prefixes=${random.chance(0.8)}`);

  const opening = () => (random.chance(0.04) ? random.pick(['COM: ', 'REM: ', 'x', '-']) : random.pick(['', '; ']));
  const damaged = (text) => {
    const at = random.below(text.length + 1);
    return text.slice(0, at) + (random.chance(0.7) ? random.pick(DAMAGE) : '') + text.slice(at + random.below(2));
  };
  const directives = lines
    .flatMap((words, index) => writer.directivesFor(words, index === 0))
    .map((directive) => opening() + random.pick(prefixes) + (random.chance(0.04) ? damaged(directive) : directive));

  if (random.chance(0.15)) lines.splice(random.below(lines.length), random.below(2), [random.pick(vocabulary)]);
  const blank = random.pick([' ', ' ', ' ', '  ', '\t']);
  const ending = () => (random.chance(0.1) ? '\r\n' : '\n');
  const input = lines.map((words) => (random.chance(0.1) ? blank : '') + words.join(blank)).join(ending());
  return { flags, checks: directives.join(ending()) + '\n', input: input + (random.chance(0.9) ? '\n' : '') };
}
