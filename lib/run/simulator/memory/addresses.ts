// How each memory format forms a lane's address.
import { MemoryModifier } from '../../../gcn/isa/instruction.ts';
import { Format, ImmediateKind, Trait } from '../../../gcn/isa/opcode.ts';
import { type Operand, OperandKind, Register } from '../../../gcn/isa/operand.ts';
import { Generation } from '../../../target/processors.ts';
import { Fault } from '../../launch/errors.ts';
import { PRIVATE_APERTURE, SHARED_APERTURE } from '../../launch/memory.ts';
import { notSimulated, type Step } from '../step.ts';
import type { Wave } from '../wave.ts';
import {
  fromScratchStart,
  locateGlobal,
  locateLds,
  locateNowhere,
  locateScratch,
  requireFlatScratch,
} from './spaces.ts';

/** Sets `PLACE`. `part` is 1 for the second address of a paired DS access. */
export type Locator = (wave: Wave, lane: number, part: number) => void;

const isPresent = (operand: Operand): boolean => operand.kind !== OperandKind.Off && operand.register !== Register.Null;

const laneWord = (wave: Wave, operand: Operand, lane: number, word = 0): number =>
  operand.kind === OperandKind.Off ? 0 : wave.row(operand.register + word).bits[lane];

const isWriting = ({ opcode }: Step): boolean => (opcode.traits & Trait.Store) !== 0;

const erratum = (text: string): Fault => new Fault(`erratum: ${text}`);

function requireAlignment(address: number, alignment: number, what: string): void {
  if (address & (alignment - 1))
    throw new Fault(`misaligned ${what} access: ${address} is no multiple of ${alignment}`);
}

function ldsLocator(step: Step): Locator {
  const { opcode, uses, immediate } = step.instruction;
  const { generation } = step.target;
  const size = opcode.accessBytes;
  const writing = isWriting(step);
  const stride = step.name.includes('st64') ? 64 * size : size;
  const paired = opcode.immediateKind === ImmediateKind.OffsetPair;
  const offsets = paired ? [(immediate & 255) * stride, (immediate >> 8) * stride] : [immediate];
  const laneStride = step.name.includes('addtid') ? 4 : 0;
  const fromM0 = (opcode.traits & Trait.NoAddress) !== 0;
  return (wave, lane, part) => {
    const { checks, kernel } = wave.group;
    const m0 = wave.scalars[Register.M0];
    const base = fromM0 ? (m0 & 0xffff) + laneStride * lane : laneWord(wave, uses[0], lane);
    const address = base + offsets[part];
    locateLds(wave, address, size, writing);
    if (!checks || generation > Generation.Gfx10) return;
    const alignmentMatters =
      generation === Generation.Gfx10
        ? size > 4 && kernel.descriptor.workgroup_processor_mode
        : generation < Generation.Gfx9;
    if (alignmentMatters) requireAlignment(address, size === 12 ? 16 : size, 'LDS');
    if (generation < Generation.Gfx9 && !fromM0 && address + size > m0 >>> 0) {
      throw new Fault(`LDS access out of bounds: offset ${address} is past m0, which is ${m0}`);
    }
    if (generation === Generation.Gfx6 && base < 0)
      throw erratum('gfx6 cannot add an offset to a negative LDS address');
  };
}

// Fields of a buffer resource.
const ADDRESS_HIGH = 0xffff;
const DATA_FORMAT = 15 << 15;
const ADD_TID = 1 << 23;
const strideOf = (word1: number): number => (word1 >> 16) & 0x3fff;
const indexStrideOf = (word3: number): number => 8 << ((word3 >> 21) & 3);

const rangeRuleOf = (word3: number): number => (word3 >> 28) & 3;

/** How far from `offset` the resource reaches. `rule` is gfx10's OOB_SELECT. */
function bytesInRange(rule: number, records: number, stride: number, index: number, offset: number): number {
  if (rule === 3) return records - offset;
  if (rule === 2 ? records === 0 : index >= records) return 0;
  return rule === 0 ? stride - offset : Infinity;
}

export const scratchResourceWord3 = (waveSize: number): number => ADD_TID | ((waveSize === 64 ? 3 : 2) << 21);

/** Lanes are interleaved by words, so a wave's offset counts `wave.size` bytes for each byte of a lane. */
function locateSwizzled(step: Step, wave: Wave, lane: number, base: number): void {
  const { opcode, uses, immediate } = step.instruction;
  const [, resource, waveOffset] = uses;
  const high = wave.read(resource, 1) & ADDRESS_HIGH;
  const start = fromScratchStart(wave, wave.read(resource, 0), high) + (wave.read(waveOffset) >>> 0);
  const isSound = start >= 0 && start < 2 ** 31 && start % (4 * wave.size) === 0;
  if (!isSound || indexStrideOf(wave.read(resource, 3)) !== wave.size) {
    throw new Fault('the resource and offset do not point into the scratch of this wave');
  }
  const address = start / wave.size + base + immediate;
  locateScratch(wave, lane, address, opcode.accessBytes, isWriting(step));
  if (!wave.group.checks || step.target.generation >= Generation.Gfx9) return;
  if (base < 0) throw erratum('before gfx9, a negative scratch offset fails the range check');
  if ((address & 3) + opcode.accessBytes > 4) throw new Fault('a swizzled scratch access must stay within one word');
}

function bufferLocator(step: Step): Locator {
  const { opcode, uses, immediate, modifiers } = step.instruction;
  const [address, resource, scalarOffset] = uses;
  const size = opcode.accessBytes;
  const writing = isWriting(step);
  const indexed = (modifiers & MemoryModifier.Idxen) !== 0;
  return (wave, lane) => {
    const word1 = wave.read(resource, 1);
    const word3 = wave.read(resource, 3);
    const offset = modifiers & MemoryModifier.Offen ? laneWord(wave, address, lane, Number(indexed)) : 0;
    if (word3 & ADD_TID) return locateSwizzled(step, wave, lane, offset);
    if (step.target.generation < Generation.Gfx10 && !(word3 & DATA_FORMAT)) {
      throw new Fault('the buffer resource has no data format, so hardware would ignore the access');
    }
    const low = (wave.read(resource, 0) >>> 0) + (wave.read(scalarOffset) >>> 0) + immediate + (offset >>> 0);
    const high = word1 & ADDRESS_HIGH;
    if (modifiers & MemoryModifier.Addr64) {
      const laneLow = laneWord(wave, address, lane) >>> 0;
      return locateGlobal(wave, low + laneLow, high + laneWord(wave, address, lane, 1), size, writing);
    }
    const index = indexed ? laneWord(wave, address, lane) >>> 0 : 0;
    const stride = strideOf(word1);
    const rule = step.target.generation >= Generation.Gfx10 ? rangeRuleOf(word3) : indexed && stride ? 1 : 3;
    const inRange = bytesInRange(rule, wave.read(resource, 2) >>> 0, stride, index, (offset >>> 0) + immediate);
    if (inRange >= size) return locateGlobal(wave, low + index * stride, high, size, writing);
    if (inRange > 0) throw notSimulated('a buffer access that is partly out of range');
    locateNowhere();
  };
}

function globalLocator(step: Step): Locator {
  const { opcode, uses, immediate } = step.instruction;
  const [address, base] = uses;
  const size = opcode.accessBytes;
  const writing = isWriting(step);
  const hasBase = isPresent(base);
  return (wave, lane) => {
    const row = wave.row(address.register);
    const low = (row.bits[lane] >>> 0) + immediate;
    if (hasBase) locateGlobal(wave, low + (wave.read(base, 0) >>> 0), wave.read(base, 1), size, writing);
    else locateGlobal(wave, low, row.next.bits[lane], size, writing);
  };
}

/** The aperture is chosen before the offset is added. */
function flatLocator(step: Step): Locator {
  const { opcode, uses, immediate } = step.instruction;
  const size = opcode.accessBytes;
  const writing = isWriting(step);
  return (wave, lane) => {
    const row = wave.row(uses[0].register);
    const low = (row.bits[lane] >>> 0) + immediate;
    const high = row.next.bits[lane];
    if (high === SHARED_APERTURE) {
      wave.reachedLds = true;
      return locateLds(wave, low, size, writing);
    }
    wave.reachedMemory = true;
    if (high !== PRIVATE_APERTURE) return locateGlobal(wave, low, high, size, writing);
    requireFlatScratch(wave);
    locateScratch(wave, lane, low, size, writing);
  };
}

function scratchLocator(step: Step): Locator {
  const { opcode, uses, immediate } = step.instruction;
  const [address, base] = uses;
  const writing = isWriting(step);
  return (wave, lane) => {
    const vector = laneWord(wave, address, lane);
    const scalar = wave.read(base) + immediate;
    requireFlatScratch(wave);
    if (wave.group.checks && isPresent(base) && (vector & 3) + (scalar & 3) > 3) {
      throw erratum('the scalar and vector scratch offsets carry out of bit 1');
    }
    locateScratch(wave, lane, vector + scalar, opcode.accessBytes, writing);
  };
}

export function locatorOf(step: Step): Locator {
  const { opcode, modifiers } = step.instruction;
  if (modifiers & MemoryModifier.Gds) throw notSimulated('GDS');
  if (modifiers & (MemoryModifier.Lds | MemoryModifier.Tfe)) throw notSimulated('a load with lds or tfe');
  if (opcode.format === Format.Ds) return ldsLocator(step);
  if (opcode.format === Format.Mubuf) return bufferLocator(step);
  if (opcode.format === Format.Flat) return flatLocator(step);
  return opcode.format === Format.Global ? globalLocator(step) : scratchLocator(step);
}
