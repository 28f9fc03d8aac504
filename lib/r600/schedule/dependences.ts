// The order that a stretch of straight code must keep, as a graph.
import { OPCODES, Trait, Unit } from '../isa/opcodes.ts';
import { type Instruction, Kind, Mode } from '../mir/function.ts';

/** How many bundles a fetch counts for, so that addresses are worked out first. */
const FETCH_HEIGHT = 6;

export class Node {
  /** They take the address register or the queue from it, and so come straight after it in the same clause. */
  readonly followers: Instruction[] = [];
  /** Those that must come in a later bundle, and those that may share its own. */
  readonly later: Node[] = [];
  readonly notEarlier: Node[] = [];
  waitsFor = 0;
  /** The longest path from here to the end. */
  height = 0;
  /** A fetch needs its result, by way of ALU instructions alone. */
  feedsFetch = false;
  isDone = false;

  constructor(
    readonly instruction: Instruction,
    readonly index: number,
  ) {}
}

function order(first: Node | undefined, second: Node, mayShare: boolean): void {
  if (first === undefined || first === second) return;
  (mayShare ? first.notEarlier : first.later).push(second);
  second.waitsFor++;
}

/** A temp, or a kind of memory. */
class Resource {
  private writer: Node | undefined = undefined;
  private readers: Node[] = [];

  read(node: Node): void {
    order(this.writer, node, false);
    this.readers.push(node);
  }

  write(node: Node): void {
    order(this.writer, node, false);
    for (let i = 0; i < this.readers.length; i++) order(this.readers[i], node, true);
    if (this.readers.length > 0) this.readers = [];
    this.writer = node;
  }
}

export function buildGraph(code: readonly Instruction[]): Node[] {
  const nodes: Node[] = [];
  const temps = new Map<number, Resource>();
  const global = new Resource();
  const lds = new Resource();
  const frame = new Resource();
  const resourceOf = (id: number): Resource => {
    let resource = temps.get(id);
    if (!resource) temps.set(id, (resource = new Resource()));
    return resource;
  };

  for (let i = 0; i < code.length; i++) {
    const instruction = code[i];
    const { opcode, defs, sources, modes } = instruction;
    if (modes & Mode.Follows && nodes.length > 0) nodes[nodes.length - 1].followers.push(instruction);
    else nodes.push(new Node(instruction, nodes.length));
    const node = nodes[nodes.length - 1];
    for (let k = 0; k < sources.length; k++) {
      if (sources[k].kind === Kind.Temp) resourceOf(sources[k].value).read(node);
      else if (sources[k].kind === Kind.Frame) frame.read(node);
    }
    for (let k = 0; k < defs.length; k++) resourceOf(defs[k]).write(node);
    const isBarrier = opcode === OPCODES.GROUP_BARRIER || opcode === OPCODES.FENCE || (modes & Mode.Ordered) !== 0;
    if (modes & Mode.WritesFrame) frame.write(node);
    if (isBarrier || opcode.unit === Unit.Lds) lds.write(node);
    if (isBarrier || opcode.unit === Unit.Rat) global.write(node);
    else if (opcode.unit === Unit.Fetch && !(modes & Mode.Invariant)) global.read(node);
    if (opcode.traits & Trait.Predicate) for (const other of nodes) order(other, node, true);
  }
  for (let i = nodes.length - 1; i >= 0; i--) measure(nodes[i]);
  return nodes;
}

function measure(node: Node): void {
  const { later, notEarlier, instruction } = node;
  const isFetch = instruction.opcode.unit === Unit.Fetch;
  const own = isFetch ? FETCH_HEIGHT : node.followers.length > 0 ? 2 : 1;
  node.height = own;
  for (let k = 0; k < later.length; k++) {
    const next = later[k];
    node.height = Math.max(node.height, next.height + own);
    node.feedsFetch ||=
      instruction.opcode.unit < Unit.Fetch && (next.feedsFetch || next.instruction.opcode.unit === Unit.Fetch);
  }
  for (let k = 0; k < notEarlier.length; k++) node.height = Math.max(node.height, notEarlier[k].height);
}
