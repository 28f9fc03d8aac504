// Scalar memory. It ignores the low two bits of an address.
import { Trait } from '../../../gcn/isa/opcode.ts';
import { OFF } from '../../../gcn/isa/operand.ts';
import { Fault } from '../../launch/errors.ts';
import type { Action, Step } from '../step.ts';
import { locateGlobal, PLACE } from './spaces.ts';

export function buildScalarMemory({ instruction, name }: Step): Action | undefined {
  const { opcode, defs, uses, immediate } = instruction;
  const [result] = defs;
  if (opcode.traits & Trait.Store) return undefined;
  if (!defs.length) return () => {};
  if (!(opcode.traits & Trait.Load)) {
    // The clocks count the wave's instructions.
    return (wave) => {
      wave.write(result, 0, wave.steps);
      wave.write(result, 1, 0);
    };
  }
  const [base, offsetRegister = OFF] = uses;
  const isBuffer = name.startsWith('s_buffer');
  return (wave) => {
    const offset = (wave.read(offsetRegister) >>> 0) + immediate;
    if (isBuffer && offset >= wave.read(base, 2) >>> 0) {
      throw new Fault(`buffer access out of bounds: the resource has ${wave.read(base, 2) >>> 0} records`);
    }
    const low = (wave.read(base, 0) >>> 0) + offset;
    locateGlobal(wave, low - (low & 3), wave.read(base, 1) & (isBuffer ? 0xffff : -1), opcode.accessBytes, false);
    for (let word = 0; word < result.size; word++) {
      wave.write(result, word, PLACE.view.getInt32(PLACE.offset + 4 * word, true));
    }
  };
}
