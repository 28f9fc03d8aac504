import { isR600Object, type ObjectFile } from '../object/elf-model.ts';
import type { Target } from '../target/target.ts';
import type { Engine } from './launch/answer.ts';
import type { Declarations } from './launch/signature.ts';
import { Simulator } from './simulator/index.ts';

/** The simulator of the object's family. The other parameters are those of `Simulator`. */
export async function simulatorFor(object: ObjectFile, target?: Target, source?: Declarations): Promise<Engine> {
  if (!isR600Object(object)) return new Simulator(object, target, source);
  const { R600Simulator } = await import('./r600/index.ts');
  return new R600Simulator(object, source);
}
