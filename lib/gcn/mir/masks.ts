import type { Target } from '../../target/target.ts';
import { OPCODES } from '../isa/opcodes.ts';
import { immediate, immediate64, Register, register } from '../isa/operand.ts';

/** Lane masks, and the scalar instructions on them, for one wave size. */
function masksOf(size: 1 | 2) {
  const type = size === 1 ? 'b32' : 'b64';
  return {
    size,
    exec: register(Register.Exec, size),
    vcc: register(Register.Vcc, size),
    none: size === 1 ? immediate(0) : immediate64(0, 0),
    all: size === 1 ? immediate(-1) : immediate64(-1, -1),
    move: OPCODES[`s_mov_${type}`],
    select: OPCODES[`s_cselect_${type}`],
    not: OPCODES[`s_not_${type}`],
    and: OPCODES[`s_and_${type}`],
    or: OPCODES[`s_or_${type}`],
    xor: OPCODES[`s_xor_${type}`],
    andNot: OPCODES[`s_andn2_${type}`],
    orNot: OPCODES[`s_orn2_${type}`],
    xorNot: OPCODES[`s_xnor_${type}`],
    andSaveExec: OPCODES[`s_and_saveexec_${type}`],
    andNotSaveExec: OPCODES[`s_andn1_saveexec_${type}`],
    orSaveExec: OPCODES[`s_or_saveexec_${type}`],
  };
}

export type Masks = ReturnType<typeof masksOf>;

const WAVE32 = masksOf(1);
const WAVE64 = masksOf(2);

export const masksFor = (target: Target): Masks => (target.waveSize === 32 ? WAVE32 : WAVE64);
