// Plain 2D images and samplers. Data moves as one int32 per set bit of `dmask`, lowest channel first.
// Sampler descriptors are the hardware's, since compilers build them as constants. An image descriptor is the runtime's
// to make, so one layout, gfx6's, serves every generation, and only its address is read back.
import { ELEMENT_BYTES, type ElementType, isFloatType } from './elements.ts';
import { readFloat, readInteger, writeFloat, writeInteger } from './elements.ts';
import { Fault } from './errors.ts';
import type { Allocation, Memory } from './memory.ts';

export interface ImageShape {
  readonly type: ElementType;
  readonly width: number;
  readonly height: number;
  readonly channels: number;
  /** Integers that a kernel sees as floats from 0, or -1, to 1. */
  readonly normalized: boolean;
}

export const ADDRESSING_MODES = ['repeat', 'mirror', 'edge', 'border'] as const;
export const FILTERS = ['nearest', 'linear'] as const;

/** SQ_TEX_CLAMP. Values from 4 up read the border, which is transparent black. */
const CLAMP = { repeat: 0, mirror: 1, edge: 2, mirrorOnce: 3, border: 6 } as const;
const FORCE_UNNORMALIZED = 1 << 15;
const XY_MAG_FILTER = 1 << 20;
const XY_MIN_FILTER = 1 << 22;
const TYPE_2D = 9 << 28;

export function samplerDescriptor(
  normalized: boolean,
  addressing: (typeof ADDRESSING_MODES)[number],
  filter: (typeof FILTERS)[number],
): number[] {
  const clamp = CLAMP[addressing];
  const coordinates = clamp | (clamp << 3) | (clamp << 6) | (normalized ? 0 : FORCE_UNNORMALIZED);
  return [coordinates, 0, filter === 'linear' ? XY_MAG_FILTER | XY_MIN_FILTER : 0, 0];
}

// hsa_ext_image_channel_type_t and hsa_ext_image_channel_order_t, which OpenCL's queries read after the descriptor.
// prettier-ignore
const CHANNEL_TYPES: Partial<Record<ElementType, readonly [plain: number, normalized?: number]>> = {
  i8: [8, 0], i16: [9, 1], i32: [10], u8: [11, 2], u16: [12, 3], u32: [13], f16: [14], f32: [15],
};
const CHANNEL_ORDERS = [1, 3, 6, 8];

/** What an image argument points at: 8 words of descriptor, then the channel type, the channel order and the width. */
export function imageObject(texels: Allocation, { type, width, height, channels, normalized }: ImageShape): number[] {
  const page = texels.address / 256;
  const descriptor = [page | 0, Math.floor(page / 2 ** 32), (width - 1) | ((height - 1) << 14), TYPE_2D, 0, 0, 0, 0];
  return [...descriptor, CHANNEL_TYPES[type]?.[Number(normalized)] ?? 0, CHANNEL_ORDERS[channels - 1], width, 0];
}

const floats = new Float32Array(4);
const texel = new Int32Array(floats.buffer);
const blend = new Float64Array(4);

function pack(dmask: number, data: Int32Array): void {
  for (let channel = 0, next = 0; channel < 4; channel++) if (dmask & (1 << channel)) data[next++] = texel[channel];
}

/** -1 for the border. */
function wrap(index: number, size: number, clamp: number): number {
  if (index >= 0 && index < size) return index;
  const period = ((index % (2 * size)) + 2 * size) % (2 * size) || 0;
  if (clamp === CLAMP.repeat) return period % size;
  if (clamp === CLAMP.mirror) return period < size ? period : 2 * size - 1 - period;
  if (clamp === CLAMP.mirrorOnce) return Math.min(index < 0 ? -1 - index : index, size - 1);
  return clamp === CLAMP.edge ? (index < 0 ? 0 : size - 1) : -1;
}

export class Image {
  readonly texelBytes: number;
  private readonly channelBytes: number;
  private readonly signed: boolean;
  /** What 1.0 is stored as in a normalized image. */
  private readonly unit: number;

  constructor(
    readonly texels: Allocation,
    readonly shape: ImageShape,
  ) {
    this.channelBytes = ELEMENT_BYTES[shape.type];
    this.texelBytes = this.channelBytes * shape.channels;
    this.signed = shape.type[0] === 'i';
    this.unit = 2 ** (8 * this.channelBytes - Number(this.signed)) - 1;
  }

  /** Of a texel's bytes; -1 outside the image, where loads give zeros and stores do nothing. */
  offsetOf(x: number, y: number): number {
    const { width, height } = this.shape;
    return x >= 0 && y >= 0 && x < width && y < height ? (y * width + x) * this.texelBytes : -1;
  }

  load(x: number, y: number, dmask: number, data: Int32Array): void {
    this.fetch(x, y);
    pack(dmask, data);
  }

  /** Channels outside `dmask` become zero. */
  store(x: number, y: number, dmask: number, data: Int32Array): void {
    const { type, channels, normalized } = this.shape;
    const { channelBytes: size, texels } = this;
    let offset = this.offsetOf(x, y);
    if (offset < 0) return;
    for (let channel = 0, next = 0; channel < channels; channel++, offset += size) {
      texel[0] = dmask & (1 << channel) ? data[next++] : 0;
      if (size === 4) texels.view.setInt32(offset, texel[0], true);
      else if (isFloatType(type)) writeFloat(texels.view, offset, size, floats[0]);
      else {
        const value = normalized ? Math.round(floats[0] * this.unit) : this.signed ? texel[0] : texel[0] >>> 0;
        const least = this.signed ? -this.unit - Number(!normalized) : 0;
        writeInteger(texels.view, offset, size, Math.max(least, Math.min(value, this.unit)));
      }
    }
  }

  /** `sampler0` and `sampler2` are those words of the sampler's descriptor; `unorm` is the instruction's bit. */
  sample(sampler0: number, sampler2: number, unorm: boolean, u: number, v: number, dmask: number, data: Int32Array) {
    const { width, height } = this.shape;
    const scaled = !unorm && !(sampler0 & FORCE_UNNORMALIZED);
    const linear = (sampler2 & XY_MAG_FILTER) !== 0;
    const x = ((scaled ? u * width : u) || 0) - (linear ? 0.5 : 0);
    const y = ((scaled ? v * height : v) || 0) - (linear ? 0.5 : 0);
    const left = Math.floor(x);
    const top = Math.floor(y);
    blend.fill(0);
    for (let corner = 0; corner < (linear ? 4 : 1); corner++) {
      const right = corner & 1;
      const below = corner >> 1;
      this.fetch(wrap(left + right, width, sampler0 & 7), wrap(top + below, height, (sampler0 >> 3) & 7));
      const weight = (right ? x - left : 1 - x + left) * (below ? y - top : 1 - y + top);
      if (linear && weight) for (let channel = 0; channel < 4; channel++) blend[channel] += weight * floats[channel];
    }
    if (linear) floats.set(blend);
    pack(dmask, data);
  }

  /** Width, height, depth and the number of levels. */
  size(dmask: number, data: Int32Array): void {
    texel.set([this.shape.width, this.shape.height, 1, 1]);
    pack(dmask, data);
  }

  private fetch(x: number, y: number): void {
    const { type, channels, normalized } = this.shape;
    const { channelBytes: size, texels } = this;
    let offset = this.offsetOf(x, y);
    texel.fill(0);
    if (channels < 4 && (normalized || isFloatType(type))) floats[3] = 1;
    else if (channels < 4) texel[3] = 1;
    if (offset < 0) return;
    for (let channel = 0; channel < channels; channel++, offset += size) {
      if (type === 'f16') floats[channel] = readFloat(texels.view, offset, size);
      else texel[channel] = readInteger(texels.view, offset, size, this.signed);
      if (normalized) floats[channel] = Math.max(texel[channel] / this.unit, -1);
    }
  }
}

/** The image that the first two words of a descriptor name. */
export function imageAt(memory: Memory, word0: number, word1: number): Image {
  const image = memory.owner(((word1 & 0xff) << 8) | (word0 >>> 24))?.image;
  if (!image) throw new Fault('the resource descriptor names no image of this launch');
  return image;
}
