// Image instructions, on plain 2D images with one level.
import { MemoryModifier } from '../../../gcn/isa/instruction.ts';
import { Generation } from '../../../target/processors.ts';
import { halfFromBits, halfToBits, packHalves, singleFromBits, singleToBits } from '../../float/index.ts';
import { type Image, imageAt } from '../../launch/image.ts';
import { bitCount } from '../bits.ts';
import { checkStoredData } from '../checks/unwritten.ts';
import { type Action, notSimulated, registersOf, type Step } from '../step.ts';
import type { Wave } from '../wave.ts';
import { eachLane } from './access.ts';

const DIMENSION_1D = 0;
const DIMENSION_2D = 1;
const TEXEL = new Int32Array(4);

type Fetch = (image: Image, x: number, y: number, wave: Wave) => void;

function fetchOf({ name, instruction }: Step, dmask: number): Fetch | undefined {
  if (name === 'image_get_resinfo') return (image) => image.size(dmask, TEXEL);
  if (/^image_load(_mip)?$/.test(name)) return (image, x, y) => image.load(x, y, dmask, TEXEL);
  if (!/^image_sample(_lz?)?$/.test(name)) return undefined;
  const sampler = instruction.uses[1];
  const unorm = (instruction.modifiers & MemoryModifier.Unorm) !== 0;
  return (image, x, y, wave) =>
    image.sample(
      wave.read(sampler, 0),
      wave.read(sampler, 2),
      unorm,
      singleFromBits(x),
      singleFromBits(y),
      dmask,
      TEXEL,
    );
}

export function buildImage(step: Step): Action | undefined {
  const { uses, immediate, modifiers } = step.instruction;
  const [resource, sampler, data, ...addressOperands] = uses;
  const dmask = immediate & 15;
  const dimension = step.target.generation >= Generation.Gfx10 ? immediate >> 4 : DIMENSION_2D;
  if (dimension > DIMENSION_2D || modifiers & MemoryModifier.Da) throw notSimulated('an image that is not 2D');
  if (modifiers & (MemoryModifier.A16 | MemoryModifier.Tfe | MemoryModifier.Lwe)) throw notSimulated('a16, tfe or lwe');

  // Before gfx10 the encoding does not tell how many addresses there are; the image does.
  const [first, second = first + 1] = registersOf(addressOperands);
  const count = step.name === 'image_get_resinfo' ? 0 : dimension === DIMENSION_1D ? 1 : 2;
  const coordinates = [first, second].slice(0, count);
  step.inputs = [...registersOf([resource, sampler]), ...coordinates];
  step.reads = [...step.inputs, ...registersOf([data])];
  const coordinate = (wave: Wave, lane: number, axis: number): number =>
    axis < count ? wave.row(coordinates[axis]).bits[lane] : 0;
  const imageOf = (wave: Wave): Image =>
    imageAt(wave.group.dispatch.memory, wave.read(resource, 0), wave.read(resource, 1));

  const channels = bitCount(dmask);
  const halves = (modifiers & MemoryModifier.D16) !== 0;
  const registers = step.writes.length ? step.writes : registersOf([data]);
  const packed = registers.length < channels;
  if (/^image_store(_mip)?$/.test(step.name)) {
    return eachLane((wave, lane) => {
      checkStoredData(wave, data.register, lane, halves ? 2 : 4, 0);
      for (let i = 0; i < channels; i++) {
        const bits = wave.row(registers[packed ? i >> 1 : i]).bits[lane];
        TEXEL[i] = halves ? singleToBits(halfFromBits(packed && i & 1 ? bits >> 16 : bits)) : bits;
      }
      imageOf(wave).store(coordinate(wave, lane, 0), coordinate(wave, lane, 1), dmask, TEXEL);
    });
  }
  const fetch = fetchOf(step, dmask);
  if (!fetch) return undefined;
  return eachLane((wave, lane) => {
    fetch(imageOf(wave), coordinate(wave, lane, 0), coordinate(wave, lane, 1), wave);
    for (let i = 0; halves && i < channels; i++) TEXEL[i] = halfToBits(singleFromBits(TEXEL[i]));
    for (let i = 0; i < registers.length; i++) {
      wave.row(registers[i]).bits[lane] = packed ? packHalves(TEXEL[2 * i], TEXEL[2 * i + 1]) : TEXEL[i];
    }
  });
}
