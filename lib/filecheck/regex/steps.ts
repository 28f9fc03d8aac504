// A regular expression as the search wants it: a flat list of steps, each of which takes a stretch of the text.
// Parentheses dissolve. Alternatives, and repeats of more than one byte, become a small automaton inside one step.
import { InputError } from '../../stream/diagnostic.ts';
import { type Boundary, type ByteSet, LINE_FEED, type Node, parseRegex, setOfByte } from './syntax.ts';

/** With a set it takes a byte, and with a boundary it tests one. Then it goes on to each of `next`. */
export interface State {
  readonly set: ByteSet | undefined;
  readonly boundary: Boundary | undefined;
  readonly next: number[];
}

/** The state in which an automaton has matched. */
export const ACCEPT = 0;

/** The steps from `first` up to `end`. */
export interface Span {
  readonly first: number;
  readonly end: number;
}

export type Step =
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'boundary'; readonly boundary: Boundary }
  | { readonly kind: 'run'; readonly set: ByteSet; readonly min: number; readonly max: number }
  | { readonly kind: 'automaton'; readonly states: readonly State[]; readonly entry: number }
  /** What earlier steps took, once more. */
  | { readonly kind: 'again'; readonly span: Span };

export interface Fragment {
  /** A number stands for a back reference to that group, which only the whole pattern can resolve. */
  readonly steps: readonly (Step | number)[];
  /** One for each group, in order. A group inside an automaton has none. */
  readonly spans: readonly (Span | undefined)[];
}

const MAX_STATES = 20_000;

export const neverMatching = (): Step => ({ kind: 'run', set: new Uint8Array(256), min: 1, max: 1 });

export function canTakeLineFeed(step: Step): boolean {
  if (step.kind === 'text') return step.text.includes('\n');
  if (step.kind === 'automaton') return step.states.some(({ set }) => set?.[LINE_FEED]);
  return step.kind === 'run' && step.set[LINE_FEED] === 1;
}

/** Throws an `InputError` that says what is wrong with `source`. */
export function compileFragment(source: string, ignoreCase: boolean): Fragment {
  const { node, groups } = parseRegex(source, ignoreCase);
  const steps: (Step | number)[] = [];
  const spans = new Array<Span | undefined>(groups).fill(undefined);
  let text = '';
  const flush = (): number => {
    if (text) steps.push({ kind: 'text', text });
    text = '';
    return steps.length;
  };
  const add = (item: Node): void => {
    if (item.kind === 'byte') text += String.fromCharCode(item.code);
    else if (item.kind === 'sequence') item.items.forEach(add);
    else if (item.kind === 'group') {
      const first = flush();
      add(item.body);
      spans[item.group - 1] = { first, end: flush() };
    } else {
      flush();
      steps.push(item.kind === 'reference' ? item.group : stepOf(item));
    }
  };
  add(node);
  flush();
  return { steps, spans };
}

function stepOf(node: Node): Step {
  if (node.kind === 'boundary') return node;
  const { body, min, max } = node.kind === 'repeat' ? node : { body: node, min: 1, max: 1 };
  if (body.kind === 'set') return { kind: 'run', set: body.set, min, max };
  if (body.kind === 'byte') return { kind: 'run', set: setOfByte(body.code), min, max };
  const states: State[] = [{ set: undefined, boundary: undefined, next: [] }];
  return { kind: 'automaton', states, entry: addStates(states, node, ACCEPT) };
}

/** Thompson's construction, from the end backwards. Gives the state that matches `node` and then goes to `next`. */
function addStates(states: State[], node: Node, next: number): number {
  const add = (targets: number[], set?: ByteSet, boundary?: Boundary): number => {
    if (states.length >= MAX_STATES) throw new InputError(`its counts multiply to more than ${MAX_STATES} parts`);
    return states.push({ set, boundary, next: targets }) - 1;
  };
  switch (node.kind) {
    case 'byte':
      return add([next], setOfByte(node.code));
    case 'set':
      return add([next], node.set);
    case 'boundary':
      return add([next], undefined, node.boundary);
    case 'reference':
      throw new InputError('a back reference cannot be repeated or be an alternative');
    case 'group':
      return addStates(states, node.body, next);
    case 'sequence':
      if (node.items.length === 0) return add([next]);
      return node.items.reduceRight((after, item) => addStates(states, item, after), next);
    case 'choice':
      return add(node.items.map((item) => addStates(states, item, next)));
    case 'repeat': {
      let entry = add([next]);
      if (node.max === Infinity) states[entry].next.push(addStates(states, node.body, entry));
      else for (let i = node.min; i < node.max; i++) entry = add([addStates(states, node.body, entry), next]);
      for (let i = 0; i < node.min; i++) entry = addStates(states, node.body, entry);
      return entry;
    }
  }
}
