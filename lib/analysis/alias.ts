// Which parts of global memory the pointers of parsed IR may point into.
//
// Each `noalias` parameter has a part of its own, and all other memory is one more. A set of parts is a bit mask, so
// two pointers may alias if their masks intersect.
import type { Func } from '../ir/function.ts';
import { Op } from '../ir/ops.ts';
import { AddressSpace, TypeKind } from '../ir/types.ts';
import type { Value } from '../ir/values.ts';

export const SHARED_PART = 1;
const PART_COUNT = 30;
export const ALL_PARTS = 2 ** PART_COUNT - 1;

/** A pointer that merges more than this many others may point anywhere. */
const MAX_MERGES = 16;
const UNKNOWN = -1;

const isOffset = ({ op }: Value): boolean => op === Op.GetElementPtr || op === Op.Bitcast || op === Op.AddrSpaceCast;

export class GlobalAliases {
  /** The parts that nothing writes while the function runs. */
  readonly readOnly: number = 0;
  /** By value id. */
  private readonly parts: Int32Array;

  constructor(func: Func) {
    this.parts = new Int32Array(func.valueCount).fill(UNKNOWN);
    let used = 1;
    for (const { id, imm } of func.parameters) {
      const attributes = func.global.attributes.parameters.at(imm);
      const isOwn = attributes?.has('noalias') === true && used < PART_COUNT;
      this.parts[id] = isOwn ? 1 << used++ : SHARED_PART;
      if (isOwn && (attributes.has('readonly') || attributes.has('readnone'))) this.readOnly |= this.parts[id];
    }
  }

  partsOf(pointer: Value): number {
    const { kind, space } = pointer.type;
    if (kind === TypeKind.Pointer && (space === AddressSpace.Local || space === AddressSpace.Private)) return 0;
    const root = this.rootOf(pointer);
    const parts = root.op === Op.Phi || root.op === Op.Select ? this.partsOfMerge(root) : this.partsOfSource(root);
    // Remembering the way keeps a long chain of offsets linear.
    for (let step = pointer; ; step = step.args[0]) {
      if (step.id >= 0) this.parts[step.id] = parts;
      if (step === root) return parts;
    }
  }

  private isKnown({ id }: Value): boolean {
    return id >= 0 && this.parts[id] !== UNKNOWN;
  }

  private rootOf(pointer: Value): Value {
    while (isOffset(pointer) && !this.isKnown(pointer)) pointer = pointer.args[0];
    return pointer;
  }

  private partsOfSource(root: Value): number {
    if (this.isKnown(root)) return this.parts[root.id];
    if (root.op === Op.Global) return root.detail?.global?.constant ? 0 : SHARED_PART;
    return root.op === Op.Alloca ? 0 : root.id < 0 ? SHARED_PART : ALL_PARTS;
  }

  private partsOfMerge(first: Value): number {
    if (this.isKnown(first)) return this.parts[first.id];
    const merges = [first];
    let parts = 0;
    for (const { op, args } of merges) {
      for (let k = op === Op.Select ? 1 : 0; k < args.length; k++) {
        const root = this.rootOf(args[k]);
        if ((root.op !== Op.Phi && root.op !== Op.Select) || this.isKnown(root)) parts |= this.partsOfSource(root);
        else if (!merges.includes(root) && merges.push(root) > MAX_MERGES) return ALL_PARTS;
      }
    }
    return parts;
  }
}
