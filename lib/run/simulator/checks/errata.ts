// What is wrong with an instruction wherever it stands: registers that the kernel did not declare, and errata.
import { Format, ImmediateKind } from '../../../gcn/isa/opcode.ts';
import { Bank, OperandKind, Register } from '../../../gcn/isa/operand.ts';
import { Feature, Generation } from '../../../target/processors.ts';
import { Fault } from '../../launch/errors.ts';
import type { Kernel } from '../kernels.ts';
import { registerName } from '../report.ts';
import { registersOf, type Step } from '../step.ts';
import { overlap, type Test } from './hazard.ts';

const { Gfx8, Gfx9, Gfx10, Gfx11 } = Generation;

const hasOperand = ({ instruction }: Step, index: number): boolean =>
  instruction.uses[index].kind === OperandKind.Register && instruction.uses[index].register !== Register.Null;

const isNegativeScratch: Test = ({ opcode, instruction }) =>
  opcode.format === Format.Scratch && instruction.immediate < 0;

const overlapsOperands: Test = ({ name, target, instruction: { defs, uses } }) =>
  /^v_mad_[iu]64/.test(name) && target.has(Feature.MadOverlapBug) && overlap(registersOf([defs[0]]), registersOf(uses));

/** Whether matching vector operands of a VOPD pair agree in the given low bits of their numbers. */
const sharesBank =
  (mask: number): Test =>
  ({ instruction }) => {
    const { dual } = instruction;
    if (!dual) return false;
    return [0, 1].some((slot) => {
      const [x, y] = [instruction.uses.at(slot), dual.uses.at(slot)];
      return x?.bank === Bank.Vector && y?.bank === Bank.Vector && ((x.register ^ y.register) & mask) === 0;
    });
  };

// prettier-ignore
const ERRATA: readonly (readonly [Generation, string, Test, strictOnly?: boolean])[] = [
  [Gfx9,  'a negative scratch offset faults with an SGPR address', (step) => isNegativeScratch(step) && hasOperand(step, 1)],
  [Gfx10, 'a negative scratch offset must be a multiple of 4',    (step) => isNegativeScratch(step) && hasOperand(step, 0) && step.instruction.immediate % 4 !== 0],
  [Gfx10, 'a branch offset of 0x3f fails',                        ({ opcode, instruction }) => opcode.immediateKind === ImmediateKind.Branch && instruction.immediate === 0x3f],
  [Gfx10, 'a flat instruction ignores its offset',                ({ opcode, instruction }) => opcode.format === Format.Flat && instruction.immediate !== 0],
  [Gfx10, 's_inst_prefetch can hang the wave',                    ({ name }) => name === 's_inst_prefetch'],
  [Gfx11, 'the result must not overlap the operands',             overlapsOperands, true],
  [Gfx11, 'the halves of a pair read the same register bank',     sharesBank(3)],
  [Gfx11, 'the halves of a pair read registers of one parity',    sharesBank(1), true],
];

export function checkErrata(step: Step, strict: boolean): void {
  for (const [generation, text, applies, strictOnly] of ERRATA) {
    if (generation !== step.target.generation || (strictOnly && !strict)) continue;
    if (applies(step)) throw new Fault(`erratum: ${text}`);
  }
}

/** Before gfx10, vcc, xnack_mask and flat_scratch are the last of the declared registers, in that order from the end. */
function namedCount(register: number, generation: Generation): number {
  const pair = register & ~1;
  if (pair === Register.FlatScratch) return generation >= Gfx8 ? 6 : 4;
  return pair === Register.XnackMask ? 4 : pair === Register.Vcc ? 2 : 0;
}

export function checkRegisterCounts(step: Step, kernel: Kernel): void {
  const { generation } = step.target;
  for (const register of step.reads.concat(step.writes)) {
    if (register >= Register.V0 + kernel.vgprs) {
      throw new Fault(`${registerName(register, step)} is past the declared count of ${kernel.vgprs} VGPRs`);
    }
    if (generation >= Gfx10) continue;
    const { used } = kernel;
    if (register < Register.Vcc) used.numbered = Math.max(used.numbered, register + 1);
    used.named = Math.max(used.named, namedCount(register, generation));
    if (used.numbered + used.named > kernel.sgprs) {
      const named = used.named ? `, of which named ones take ${used.named}` : '';
      throw new Fault(`s${used.numbered - 1} is past the declared count of ${kernel.sgprs} SGPRs${named}`);
    }
  }
}

export function checkKernelErrata({ target, descriptor, origin }: Kernel): void {
  if (origin !== 'descriptor') return;
  if (target.has(Feature.SgprInitBug) && descriptor.next_free_sgpr !== 96) {
    throw new Fault('erratum: a kernel must declare 96 SGPRs');
  }
  const { system_sgpr_workgroup_id_x: x, system_sgpr_workgroup_id_y: y, system_sgpr_workgroup_id_z: z } = descriptor;
  const preloadedSgprs = descriptor.user_sgpr_count + x + y + z + descriptor.system_sgpr_workgroup_info;
  if (target.has(Feature.UserSgprInitBug) && descriptor.wavefront_size32 && preloadedSgprs < 16) {
    throw new Fault('erratum: a wave32 kernel must preload 16 SGPRs');
  }
}
