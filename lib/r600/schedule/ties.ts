// The channels and shared registers that instructions demand of their temps.
import { OPCODES, Unit } from '../isa/opcodes.ts';
import type { MachineFunction } from '../mir/function.ts';

export const ANY_CHANNEL = -1;

export class Ties {
  /** By temp. Bundling fills in the rest. */
  readonly channels: Int8Array;
  /** By temp: the temps of its register, by channel. */
  readonly groups: (readonly number[] | undefined)[];

  constructor({ code, temps }: MachineFunction) {
    this.channels = new Int8Array(temps).fill(ANY_CHANNEL);
    this.groups = new Array<number[] | undefined>(temps).fill(undefined);
    for (let i = 0; i < code.length; i++) {
      const { opcode, defs, sources, offset } = code[i];
      if (opcode === OPCODES.INPUT) this.channels[defs[0]] = offset & 3;
      else if (defs.length > 1) this.tie(defs);
      else if (opcode.unit === Unit.Rat) {
        this.channels[sources[0].value] = 0;
        this.tie(sources.slice(1).map(({ value }) => value));
      }
    }
  }

  private tie(group: readonly number[]): void {
    for (let channel = 0; channel < group.length; channel++) {
      this.channels[group[channel]] = channel;
      this.groups[group[channel]] ??= group;
    }
  }
}
