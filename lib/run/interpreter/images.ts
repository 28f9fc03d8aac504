// Translates the loads, stores, samples and size queries of 2D images.
import { calleeOf, operationOf } from '../../ir/function.ts';
import { Op } from '../../ir/ops.ts';
import { F16, F32 } from '../../ir/types.ts';
import type { Value } from '../../ir/values.ts';
import { halfFromBits, halfToBits, roundHalf, singleFromBits, singleToBits } from '../float/index.ts';
import { Fault } from '../launch/errors.ts';
import { imageAt } from '../launch/image.ts';
import { recordWrite } from './accesses.ts';
import { type Cell, isExact, settle } from './cells.ts';
import { type Emitter, gather, operandsOf, type Slots } from './emitter.ts';
import { Mark } from './storage.ts';

const RESOURCE_WORDS = 8;
const UNORM_BIT = 256;

interface ImageAccess {
  readonly resource: Slots;
  readonly sampler: Slots;
  readonly data: Slots;
  readonly address: Slots;
  readonly dmask: number;
  readonly unorm: boolean;
}

function legalAccess(e: Emitter, { args, imm, aux }: Value): ImageAccess {
  const [resource, sampler, data, ...address] = args.map((arg) => e.slotsOf(arg));
  return { resource, sampler, data, address: address.flat(), dmask: imm, unorm: (aux & UNORM_BIT) !== 0 };
}

/** The intrinsics take the data of a store, the dmask, the address, the resource, and a sampler with `unorm`. */
function intrinsicAccess(e: Emitter, value: Value, op: Op): ImageAccess {
  const args = operandsOf(value);
  const slots = args.map((arg) => e.slotsOf(arg));
  const first = op === Op.ImageStore ? 1 : 0;
  const at = args.findIndex((arg) => arg.type.count === RESOURCE_WORDS);
  const address = slots.slice(first + 1, at).flat();
  const data = first ? args[0] : value;
  if ((data.type.element.bits !== 32 && data.type.element !== F16) || args[first + 1].type.bits !== 32)
    throw new Fault('the interpreter runs image operations only on 32-bit addresses, and on half or 32-bit data');
  const unorm = op === Op.ImageSample && args[at + 2].imm !== 0;
  return { resource: slots[at], sampler: slots[at + 1], data: slots[0], address, dmask: args[first].imm, unorm };
}

const wordOf = (cell: Cell): number => (cell === undefined ? 0 : Number(settle(cell, F32)));

const wordOfHalf = (cell: Cell): number =>
  cell === undefined ? 0 : singleToBits(halfFromBits(Number(settle(cell, F16))));
const halfOfWord = (word: number): number => halfToBits(roundHalf(singleFromBits(word)));

export function translateImage(e: Emitter, value: Value): Slots | undefined {
  const op = operationOf(value);
  if (op !== Op.ImageLoad && op !== Op.ImageSample && op !== Op.ImageStore && op !== Op.ImageSize) return undefined;
  const name = e.legal ? value.detail?.text : calleeOf(value).detail?.global?.name;
  if (!/(load|store|load\.mip|store\.mip|sample|sample\.lz?|getresinfo)\.2d(\.|$)/.test(name ?? ''))
    throw new Fault(`the interpreter runs only plain 2D images, not ${name}`);
  const { resource, sampler, data, address, dmask, unorm } = e.legal
    ? legalAccess(e, value)
    : intrinsicAccess(e, value, op);
  const results = e.fresh(value.type);
  const words = new Int32Array(4);
  const isHalf = (op === Op.ImageStore ? value.args[0] : value).type.element === F16;
  e.step((cells, thread) => {
    const { storage } = thread;
    const image = imageAt(storage.memory, wordOf(cells[resource[0]]), wordOf(cells[resource[1]]));
    const region = storage.regionOf(image.texels);
    const coordinates = gather(cells, address.slice(0, 2));
    const defined = op === Op.ImageSize || !coordinates.includes(undefined);
    const [x, y] = coordinates.map(wordOf);
    if (op === Op.ImageStore) {
      if (!defined) throw new Fault('undefined behaviour: the address is poison or undef');
      const offset = image.offsetOf(x, y);
      const values = gather(cells, data);
      words.fill(0).set(values.map(isHalf ? wordOfHalf : wordOf));
      if (offset < 0) return;
      return recordWrite(thread, region, offset, image.texelBytes, () => {
        image.store(x, y, dmask, words);
        const known = values.every((cell) => isExact(cell) || (cell !== undefined && image.shape.type[0] === 'f'));
        region.marks.fill(known ? Mark.Exact : Mark.Undefined, offset, offset + image.texelBytes);
      });
    }
    words.fill(0);
    if (op === Op.ImageSize) image.size(dmask, words);
    else if (op === Op.ImageLoad) image.load(x, y, dmask, words);
    else
      image.sample(
        wordOf(cells[sampler[0]]),
        wordOf(cells[sampler[2]]),
        unorm,
        singleFromBits(x),
        singleFromBits(y),
        dmask,
        words,
      );
    if (isHalf) words.set(words.map(halfOfWord));
    results.forEach((result, index) => (cells[result] = defined ? words[index] : undefined));
  });
  return results;
}
