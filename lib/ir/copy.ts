import { Func } from './function.ts';
import type { Block, Value } from './values.ts';

/** A copy that no change to the original reaches. Constants and details are shared. */
export function copyFunction(source: Func): Func {
  const func = new Func(source.module, source.global);
  const copies = new Array<Value>(source.valueCount);
  const copy = (value: Value, block?: Block): Value => {
    const { op, type, args, flags, imm, aux, at, name, detail } = value;
    return (copies[value.id] = Object.assign(func.create(op, type, args), {
      flags,
      imm,
      aux,
      at,
      name,
      detail,
      block,
    }));
  };
  func.parameters = source.parameters.map((parameter) => copy(parameter));
  const blocks = source.blocks.map(({ name }) => func.addBlock(name));
  for (const { id, phis, body, predecessors, successors } of source.blocks) {
    const block = blocks[id];
    for (const phi of phis) block.phis.push(copy(phi, block));
    for (const value of body) block.body.push(copy(value, block));
    block.predecessors = predecessors.map((other) => blocks[other.id]);
    block.successors = successors.map((other) => blocks[other.id]);
  }
  copies.forEach(
    (value) => (value.args = value.args.map((operand) => (operand.id < 0 ? operand : copies[operand.id]))),
  );
  return func;
}
