// Fetches, writes through the random access target, and LDS. Every access takes effect at once.
import { fetchBytes, type Opcode, OPCODES } from '../../r600/isa/opcodes.ts';
import { Buffer, type Fetch, MASKED, type MemoryWrite } from '../../r600/isa/program.ts';
import { isCayman } from '../../r600/isa/stack.ts';
import { Fault } from '../launch/errors.ts';
import { type Operation, UPDATES } from './operations.ts';
import type { Group, Wave } from './wave.ts';

type Place = readonly [view: DataView, offset: number];

function within(view: DataView, name: string, address: number, size: number): Place {
  if (address >= 0 && address + size <= view.byteLength) return [view, address];
  throw new Fault(
    `access of ${size} bytes out of bounds: offset ${address} of ${name}, which has ${view.byteLength} bytes`,
  );
}

function inGlobal({ dispatch }: Group, address: number, size: number, writing: boolean): Place {
  const allocation = dispatch.memory.locate(address, 0, size, writing);
  return [allocation.view, allocation.offsetOf(address)];
}

function inBuffer(group: Group, buffer: Buffer, address: number, size: number): Place {
  if (buffer === Buffer.Global) return inGlobal(group, address, size, false);
  if (buffer === Buffer.Code) return within(group.code, 'the code', address, size);
  if (buffer === Buffer.Arguments) return within(group.dispatch.kernarg.view, 'the arguments', address, size);
  throw new Fault('a fetch names a buffer that a kernel does not have');
}

function load([view, offset]: Place, size: number): number {
  return size === 1 ? view.getUint8(offset) : size === 2 ? view.getUint16(offset, true) : view.getInt32(offset, true);
}

function store([view, offset]: Place, size: number, value: number): void {
  if (size === 1) view.setUint8(offset, value);
  else if (size === 2) view.setUint16(offset, value, true);
  else view.setInt32(offset, value, true);
}

function checkAlignment(address: number, size: number): void {
  if (address % size) throw new Fault(`an access of ${size} bytes at 0x${(address >>> 0).toString(16)} is not aligned`);
}

export function runFetch(wave: Wave, { opcode, buffer, address, offset, register, selects }: Fetch): void {
  const bytes = fetchBytes(opcode);
  const size = Math.min(bytes, 4);
  const bases = wave.register(address.select, address.channel);
  wave.active.forEach((isActive, lane) => {
    if (!isActive) return;
    const start = (bases[lane] + offset) | 0;
    checkAlignment(start, size);
    const [view, first] = inBuffer(wave.group, buffer, start, bytes);
    selects.forEach((word, channel) => {
      if (word !== MASKED)
        wave.register(register, channel)[lane] = 4 * word < bytes ? load([view, first + 4 * word], size) : 0;
    });
  });
}

function updateOf({ name }: Opcode): Operation {
  const update = UPDATES[name.replace(/^(LDS|ATOMIC)_(U?(BYTE|SHORT)_)?|_RET$|(?<=INC|DEC)_UINT/g, '')];
  if (!update) throw new Fault(`the simulator cannot run ${name}`);
  return update;
}

export function runWrite(wave: Wave, { opcode, data, index, mask }: MemoryWrite): void {
  const { group } = wave;
  const isStore = opcode === OPCODES.STORE_RAW || opcode === OPCODES.STORE_DWORD;
  const update = isStore ? undefined : updateOf(opcode);
  const second = opcode === OPCODES.ATOMIC_CMPXCHG_INT && isCayman(group.target) ? 2 : 3;
  const indices = wave.register(index, 0);
  wave.active.forEach((isActive, lane) => {
    for (let channel = 0; isActive && channel < (isStore ? 4 : 1); channel++) {
      if (!(mask & (1 << channel))) continue;
      if (indices[lane] >>> 30) throw new Fault('store out of bounds: the address has more than 32 bits');
      const place = inGlobal(group, (indices[lane] + channel) << 2, 4, true);
      const word = wave.register(data, channel)[lane];
      store(place, 4, update ? update(load(place, 4), word, wave.register(data, second)[lane]) : word);
    }
  });
}

/** Gives what it does for one lane, which returns the old contents. */
export function ldsOperation({ lds }: Group, opcode: Opcode): Operation {
  const update = updateOf(opcode);
  const size = opcode.name.includes('BYTE') ? 1 : opcode.name.includes('SHORT') ? 2 : 4;
  const spare = /^LDS_(BYTE|SHORT)/.test(opcode.name) ? 32 - 8 * size : 0;
  return (address, first, second) => {
    checkAlignment(address, size);
    const place = within(lds, 'LDS', address, size);
    const old = load(place, size);
    store(place, size, update(old, first, second));
    return (old << spare) >> spare;
  };
}
