// Runs ALU clauses. All the instructions of a bundle read before any of them writes.
import { OPCODES, Trait, Unit } from '../../r600/isa/opcodes.ts';
import { printAlu } from '../../r600/isa/print.ts';
import {
  type Alu,
  type AluClause,
  type Bundle,
  CACHE_LINE,
  INLINE_CONSTANTS,
  type Operand,
  PredicateSelect,
  Select,
  TRANS_SLOT,
} from '../../r600/isa/program.ts';
import { Fault } from '../launch/errors.ts';
import { ldsOperation } from './memory.ts';
import { ALU_OPERATIONS, saturate } from './operations.ts';
import type { Wave } from './wave.ts';

function cachedWord({ group }: Wave, { locks }: AluClause, { select, channel }: Operand): number {
  const { bank, first } = locks[select < Select.Cache1 ? 0 : 1];
  const offset = 16 * (first * CACHE_LINE + (select % (2 * CACHE_LINE))) + 4 * channel;
  const { view } = group.dispatch.kernarg;
  if (bank !== 0 || offset >= view.byteLength)
    throw new Fault(`load out of bounds: offset ${offset} of constant buffer ${bank}`);
  return view.getInt32(offset, true);
}

function rawWords(wave: Wave, clause: AluClause, bundle: Bundle, operand: Operand, lanes: Uint8Array): Int32Array {
  const { select, channel } = operand;
  if (select < Select.Cache0) {
    if (!operand.relative) return wave.register(select, channel);
    return wave.address.map((offset, lane) => (lanes[lane] ? wave.register(select + offset, channel)[lane] : 0));
  }
  if (select === Select.Queue || select >= Select.PreviousVector) {
    const words =
      select === Select.Queue
        ? wave.queue.shift()
        : wave.previous[select === Select.PreviousScalar ? TRANS_SLOT : channel];
    return words ?? new Int32Array(wave.lanes);
  }
  if (select < Select.CacheEnd) return new Int32Array(wave.lanes).fill(cachedWord(wave, clause, operand));
  return new Int32Array(wave.lanes).fill(
    select === Select.Literal ? bundle.literals[channel].bits : INLINE_CONSTANTS[select - Select.Zero],
  );
}

function modified(words: Int32Array, { negate, absolute }: Operand): Int32Array {
  return negate || absolute
    ? words.map((word) => (absolute ? word & 0x7fffffff : word) ^ (negate ? 1 << 31 : 0))
    : words;
}

function lanesOf({ active, predicate }: Wave, alu: Alu): Uint8Array {
  if (alu.predicate === PredicateSelect.Off) return active;
  return active.map((isActive, lane) => isActive & (predicate[lane] ^ Number(alu.predicate === PredicateSelect.Zero)));
}

function compute(wave: Wave, clause: AluClause, bundle: Bundle, alu: Alu, lanes: Uint8Array): Int32Array {
  const { opcode } = alu;
  const operation = opcode.unit === Unit.Lds ? ldsOperation(wave.group, opcode) : ALU_OPERATIONS[opcode.name];
  if (!operation) throw new Fault(`the simulator cannot run ${opcode.name}`);
  const result = new Int32Array(wave.lanes);
  const [a = result, b = a, c = a] = alu.operands.map((operand) =>
    modified(rawWords(wave, clause, bundle, operand, lanes), operand),
  );
  for (let lane = 0; lane < lanes.length; lane++) if (lanes[lane]) result[lane] = operation(a[lane], b[lane], c[lane]);
  return alu.clamp ? result.map(saturate) : result;
}

/** `staying` is the mask that the wave takes at the end of the clause. */
function commit(wave: Wave, alu: Alu, lanes: Uint8Array, result: Int32Array, staying: Uint8Array): void {
  const { opcode, register, channel } = alu;
  if (opcode.traits & Trait.Queues) wave.queue.push(result);
  if (opcode === OPCODES.MOVA_INT) wave.address = result;
  for (let lane = 0; lane < lanes.length; lane++) {
    if (!lanes[lane]) continue;
    if (alu.writes) wave.register(register + (alu.relative ? wave.address[lane] : 0), channel)[lane] = result[lane];
    if (alu.updatesPredicate) wave.predicate[lane] = result[lane] & 1;
    if (alu.updatesMask) staying[lane] = result[lane] & 1;
  }
}

/** Yields at each barrier. */
export function* runAluClause(wave: Wave, clause: AluClause): Generator<void> {
  const { stats, trace } = wave.group;
  const staying = wave.active.slice();
  for (const bundle of clause.bundles) {
    const { instructions } = bundle;
    wave.step();
    stats.bundles++;
    stats.instructions += instructions.length;
    if (trace) instructions.forEach((alu, i) => trace(`  ${printAlu(alu, i === instructions.length - 1)}`));
    const lanes = instructions.map((alu) => lanesOf(wave, alu));
    const results = instructions.map((alu, i) => compute(wave, clause, bundle, alu, lanes[i]));
    wave.previous = [];
    instructions.forEach((alu, i) => {
      wave.previous[alu.slot] = results[i];
      commit(wave, alu, lanes[i], results[i], staying);
    });
    if (instructions.some(({ opcode }) => opcode === OPCODES.GROUP_BARRIER)) yield;
  }
  wave.active = staying;
}
