import { alignUp } from '../ir/layout.ts';
import { type Global, NO_ATTRIBUTES, textAttribute, typeAttribute } from '../ir/module.ts';
import type { Type } from '../ir/types.ts';
import type { Target } from './target.ts';

/** With no OS, the segment opens with nine words: the group counts, the global sizes and the local sizes. */
export const DISPATCH_SIZES_BYTES = 36;

export interface KernelArgument {
  /** What the segment holds: for `byref(T)`, a T. */
  readonly type: Type;
  /** The parameter is the address of these bytes, not their value. */
  readonly byReference: boolean;
  /** From the start of the segment. */
  readonly offset: number;
  readonly size: number;
  readonly alignment: number;
}

export interface KernelArguments {
  readonly explicit: readonly KernelArgument[];
  /** Where the explicit arguments end: the segment's size for a kernel that reads no hidden ones. */
  readonly explicitEnd: number;
  /** Where `llvm.amdgcn.implicitarg.ptr` points. */
  readonly hiddenOffset: number;
  readonly hiddenSize: number;
  /** With the hidden arguments. */
  readonly size: number;
  readonly alignment: number;
}

function hiddenSizeOf(kernel: Global, target: Target): number {
  if (kernel.attributes.function.has('amdgpu-no-implicitarg-ptr')) return 0;
  const declared = textAttribute(kernel.attributes.function, 'amdgpu-implicitarg-num-bytes');
  if (declared) return Number(declared);
  return target.os === 'amdhsa' && target.codeObjectVersion >= 5 ? 256 : 56;
}

/** The layout of a kernel's argument segment. Arguments are aligned from the first one, not from the segment's start. */
export function kernelArguments(kernel: Global, target: Target): KernelArguments {
  const { layout } = target;
  const hsa = target.os === 'amdhsa';
  const start = hsa ? 0 : DISPATCH_SIZES_BYTES;
  const hiddenAlignment = hsa ? 8 : 4;
  let end = 0;
  let largest = 4;
  const explicit = kernel.type.fields.map((parameter, index): KernelArgument => {
    const attributes = kernel.attributes.parameters[index] ?? NO_ATTRIBUTES;
    const referenced = typeAttribute(attributes, 'byref');
    const type = referenced ?? parameter;
    const alignment = (referenced && Number(textAttribute(attributes, 'align'))) || layout.alignmentOf(type);
    const offset = alignUp(end, alignment);
    const size = layout.sizeOf(type);
    end = offset + size;
    largest = Math.max(largest, alignment);
    return { type, byReference: referenced !== undefined, offset: start + offset, size, alignment };
  });
  const hiddenOffset = start + alignUp(end, hiddenAlignment);
  const hiddenSize = hiddenSizeOf(kernel, target);
  return {
    explicit,
    explicitEnd: start + end,
    hiddenOffset,
    hiddenSize,
    size: alignUp(hiddenSize ? hiddenOffset + hiddenSize : start + end, 4),
    alignment: largest,
  };
}
