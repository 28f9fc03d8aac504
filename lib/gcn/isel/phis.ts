// A phi becomes one machine phi per word. Its operands are added edge by edge, as each predecessor is finished.

import { I1, wordCount } from '../../ir/types.ts';
import type { Block, Value } from '../../ir/values.ts';
import { Instruction } from '../isa/instruction.ts';
import { Bank, OFF, type Operand } from '../isa/operand.ts';
import type { MachineBlock } from '../mir/function.ts';
import { PSEUDO } from '../mir/pseudo.ts';
import { isImmediate, isVector, type Selector, UNDEFINED } from './selector.ts';

export function addPhi(s: Selector, block: MachineBlock, bank: Bank, uses: Operand[]): Instruction {
  const phi = new Instruction(PSEUDO.p_phi, [s.fresh(bank)], uses);
  block.phis.push(phi);
  return phi;
}

export class Phis {
  /** By twice the source block's id plus the successor's index: the edge's place among the target's predecessors. */
  private readonly edgeIndex: Int32Array;

  constructor(
    private readonly s: Selector,
    private readonly bodies: readonly MachineBlock[],
  ) {
    this.edgeIndex = new Int32Array(2 * bodies.length);
    for (const block of s.func.blocks) {
      const { phis, predecessors } = block;
      if (phis.length === 0) continue;
      predecessors.forEach((from, index) => (this.edgeIndex[2 * from.id + from.successors.indexOf(block)] = index));
      for (const phi of phis) {
        const bank = this.bankOf(phi, block);
        for (let i = this.sizeOf(phi, block); i > 0; i--) addPhi(s, bodies[block.id], bank, []).at = phi.at;
      }
    }
  }

  /** Where lanes arrive at different times, a condition travels as 0 or 1 in a vector register. */
  private isInLanes(phi: Value, block: Block): boolean {
    return phi.type === I1 && this.s.uniformity.isGuarded(block);
  }

  private bankOf(phi: Value, block: Block): Bank {
    return (phi.type === I1 ? !this.isInLanes(phi, block) : this.s.isScalar(phi)) ? Bank.Scalar : Bank.Vector;
  }

  private sizeOf(phi: Value, block: Block): number {
    return phi.type === I1 && !this.isInLanes(phi, block) ? this.s.masks.size : wordCount(phi.type);
  }

  define(block: Block): void {
    const { s } = this;
    const machinePhis = this.bodies[block.id].phis;
    let next = 0;
    for (const phi of block.phis) {
      const first = machinePhis[next++].defs[0];
      if (this.isInLanes(phi, block)) s.define(phi, s.lanesToMask(first));
      else if (this.sizeOf(phi, block) === 1) s.define(phi, first);
      else s.defineWords(phi, [first, machinePhis[next++].defs[0]]);
      if (s.uniformity.escapes[phi.id]) s.keepForLaterLanes(phi);
    }
  }

  /**
   * The words that the current block gives along an edge. Reading them may emit code, which the rest of the function
   * may share, so this comes before any block for the edge alone.
   */
  outgoing(successor: number): Operand[] {
    const { s } = this;
    const target = s.source.successors[successor];
    const index = this.edgeIndex[2 * s.source.id + successor];
    const words: Operand[] = [];
    for (const phi of target.phis) {
      const value = phi.args[index];
      const isDefined = value.id >= 0 || s.words(value)[0] !== UNDEFINED;
      if (this.isInLanes(phi, target)) words.push(isDefined ? s.maskToLanes(s.operand(value)) : UNDEFINED);
      else words.push(...s.words(value));
    }
    return words;
  }

  /** On an edge that has no block of its own, constants go into registers first, so that it needs no copies. */
  supply(target: Block, words: readonly Operand[], ownsBlock: boolean): void {
    const { s } = this;
    const { phis } = this.bodies[target.id];
    for (let i = 0; i < words.length; i++) {
      const word = words[i];
      const wantsVector = isVector(phis[i].defs[0]);
      const fits = isImmediate(word) ? ownsBlock : isVector(word) === wantsVector;
      const copy = word === UNDEFINED ? OFF : fits ? word : wantsVector ? s.copyToVector(word) : s.copyToScalar(word);
      phis[i].uses.push(copy);
    }
  }
}
