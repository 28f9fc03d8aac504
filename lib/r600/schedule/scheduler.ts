// Orders each stretch of straight code into bundles and clauses, top down, longest path first. Fetches wait until the
// addresses of their neighbours are ready too, and stores until the ALU has nothing left, so that clauses are long.
// Only a window of instructions is open to choice at a time, which bounds both the time and the registers.
import type { Target } from '../../target/target.ts';
import { isAlu, Unit } from '../isa/opcodes.ts';
import { MAX_ALU_CLAUSE, MAX_FETCH_CLAUSE } from '../isa/program.ts';
import { isCayman } from '../isa/stack.ts';
import { type Instruction, isMarker, type MachineFunction } from '../mir/function.ts';
import { BundleBuilder, MAX_BUNDLE_SIZE } from './bundle.ts';
import { Channels } from './channels.ts';
import { buildGraph, type Node } from './dependences.ts';
import type { Ties } from './ties.ts';

/** A bundle is closed after this many instructions have failed to join it. */
const MAX_REFUSALS = 12;
const ANY_OF_FOUR = 15;

class Scheduler {
  readonly code: Instruction[] = [];
  private readonly bundle: BundleBuilder;
  private nodes: readonly Node[] = [];
  /** The first node that is not done, and the first that is outside the window. */
  private oldest = 0;
  private admitted = 0;
  /** Tallest first. */
  private readonly readyAlu: Node[] = [];
  private readyFetches: Node[] = [];
  private readyOthers: Node[] = [];
  private clauseSize = 0;
  /** The node whose followers are due, and how many of them are placed. */
  private leader: Node | undefined = undefined;
  private followed = 0;

  constructor(
    private readonly channels: Channels,
    private readonly window: number,
    target: Target,
  ) {
    this.bundle = new BundleBuilder(channels, !isCayman(target));
  }

  run(stretch: readonly Instruction[]): void {
    const nodes = (this.nodes = buildGraph(stretch));
    this.oldest = this.admitted = 0;
    this.endClause();
    for (this.admit(); this.oldest < nodes.length; this.admit()) {
      const { readyAlu, readyFetches, readyOthers } = this;
      if (this.leader) this.fillBundle();
      else if (readyOthers.some(isPseudo)) {
        this.readyOthers = readyOthers.filter((node) => !isPseudo(node));
        this.issue(readyOthers.filter(isPseudo));
      } else if (readyFetches.length >= MAX_FETCH_CLAUSE || (readyFetches.length > 0 && !readyAlu.some(feedsFetch))) {
        this.readyFetches = [];
        this.issue(readyFetches);
      } else if (readyAlu.length > 0) this.fillBundle();
      else {
        this.readyOthers = [];
        this.issue(readyOthers);
      }
    }
  }

  private admit(): void {
    const { nodes } = this;
    while (this.oldest < nodes.length && nodes[this.oldest].isDone) this.oldest++;
    for (const end = Math.min(nodes.length, this.oldest + this.window); this.admitted < end; this.admitted++) {
      if (nodes[this.admitted].waitsFor === 0) this.makeReady(nodes[this.admitted]);
    }
  }

  private makeReady(node: Node): void {
    const { opcode } = node.instruction;
    if (!isAlu(opcode)) return void (opcode.unit === Unit.Fetch ? this.readyFetches : this.readyOthers).push(node);
    const { readyAlu } = this;
    let place = readyAlu.length;
    for (; place > 0 && readyAlu[place - 1].height < node.height; place--) readyAlu[place] = readyAlu[place - 1];
    readyAlu[place] = node;
  }

  private release(successors: readonly Node[]): void {
    for (let i = 0; i < successors.length; i++) {
      const node = successors[i];
      if (--node.waitsFor === 0 && node.index < this.admitted) this.makeReady(node);
    }
  }

  private endClause(): void {
    this.clauseSize = 0;
    this.bundle.startClause();
  }

  private issue(nodes: readonly Node[]): void {
    for (const node of nodes) {
      if (!isPseudo(node)) this.endClause();
      this.channels.place(node.instruction, this.channels.emptiest(ANY_OF_FOUR));
      this.code.push(node.instruction);
      node.isDone = true;
      this.release(node.notEarlier);
      this.release(node.later);
    }
  }

  private hasRoomFor(bundles: number): boolean {
    return this.clauseSize + bundles * MAX_BUNDLE_SIZE <= MAX_ALU_CLAUSE;
  }

  private fillBundle(): void {
    const { bundle, readyAlu, leader } = this;
    const done: Node[] = [];
    const complete = (node: Node): void => {
      done.push(node);
      this.release(node.notEarlier);
    };
    if (leader) {
      while (this.followed < leader.followers.length && bundle.tryAdd(leader.followers[this.followed])) this.followed++;
      if (this.followed === leader.followers.length) {
        this.leader = undefined;
        complete(leader);
      }
    } else if (!this.hasRoomFor(1 + readyAlu[0].followers.length)) this.endClause();

    for (let i = 0, refusals = 0; i < readyAlu.length && refusals < MAX_REFUSALS && !bundle.isFull; i++) {
      const node = readyAlu[i];
      const leads = node.followers.length > 0;
      const mustWait = leads && (leader ?? this.leader ?? !this.hasRoomFor(1 + node.followers.length));
      if (mustWait || !bundle.tryAdd(node.instruction)) {
        refusals++;
        continue;
      }
      readyAlu.splice(i--, 1);
      if (leads) {
        this.leader = node;
        this.followed = 0;
      } else complete(node);
    }
    this.clauseSize += bundle.finish(this.code, this.clauseSize === 0);
    for (let i = 0; i < done.length; i++) {
      done[i].isDone = true;
      this.release(done[i].later);
    }
  }
}

const isPseudo = ({ instruction }: Node): boolean => instruction.opcode.unit === Unit.Pseudo;
const feedsFetch = (node: Node): boolean => node.feedsFetch;

/** Gives the code in its new order, and fills in the channels of `ties`. */
export function schedule(machine: MachineFunction, ties: Ties, window: number, target: Target): Instruction[] {
  const { code } = machine;
  const scheduler = new Scheduler(new Channels(machine, ties), window, target);
  for (let start = 0, end = 0; end <= code.length; end++) {
    if (end < code.length && !isMarker(code[end])) continue;
    scheduler.run(code.slice(start, end));
    if (end < code.length) scheduler.code.push(code[end]);
    start = end + 1;
  }
  return scheduler.code;
}
