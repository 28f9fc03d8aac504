// Gives each temp a channel when it is first written, and counts the live temps of each channel to keep them level.
import { type Instruction, Kind, type MachineFunction } from '../mir/function.ts';
import { ANY_CHANNEL, type Ties } from './ties.ts';

export class Channels {
  private readonly channels: Int8Array;
  private readonly readsLeft: Int32Array;
  private readonly isLive: Uint8Array;
  private readonly load = new Int32Array(4);

  constructor(machine: MachineFunction, ties: Ties) {
    this.channels = ties.channels;
    this.readsLeft = new Int32Array(machine.temps);
    this.isLive = new Uint8Array(machine.temps);
    this.load.fill(machine.frameRegisters, 0, machine.frameWidth);
    const { code } = machine;
    for (let i = 0; i < code.length; i++) {
      const { sources } = code[i];
      for (let k = 0; k < sources.length; k++) if (sources[k].kind === Kind.Temp) this.readsLeft[sources[k].value]++;
    }
  }

  of(id: number): number {
    return this.channels[id];
  }

  /** Of the channels in a mask. X comes last, since stores need it for their addresses. */
  emptiest(mask: number): number {
    let best = -1;
    for (let channel = 3; channel >= 0; channel--) {
      if (mask & (1 << channel) && (best < 0 || this.load[channel] < this.load[best])) best = channel;
    }
    return best;
  }

  /** `channel` is for a result that has none yet. */
  place({ defs, sources }: Instruction, channel: number): void {
    const { channels, readsLeft, isLive, load } = this;
    for (let k = 0; k < sources.length; k++) {
      const { kind, value } = sources[k];
      if (kind === Kind.Temp && --readsLeft[value] === 0) load[channels[value]]--;
    }
    for (let k = 0; k < defs.length; k++) {
      const id = defs[k];
      if (channels[id] === ANY_CHANNEL) channels[id] = channel;
      if (!isLive[id] && readsLeft[id] > 0) load[channels[id]]++;
      isLive[id] = 1;
    }
  }
}
