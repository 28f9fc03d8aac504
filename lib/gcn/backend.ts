import { verifyLegal } from '../legalize/verify.ts';
import type { Backend } from '../stream/backend.ts';
import { createModuleWriter, EMIT_PASSES, emitFunction, type EmittedFunction } from './emit/index.ts';
import type { MachineFunction } from './mir/function.ts';
import { machineFromJson, machineToJson } from './mir/json.ts';
import { printMachineFunction } from './mir/print.ts';
import { verifyMachineFunction } from './mir/verify.ts';
import { ALLOCATE_PASSES, select, SELECT_PASSES } from './passes.ts';

/** gfx6 to gfx11. */
export const GCN_BACKEND: Backend<MachineFunction, EmittedFunction> = {
  verifyLegal,
  select,
  selectPasses: SELECT_PASSES,
  allocatePasses: ALLOCATE_PASSES,
  emitPasses: EMIT_PASSES,
  emit: emitFunction,
  createWriter: createModuleWriter,
  verify: verifyMachineFunction,
  print: printMachineFunction,
  toJson: machineToJson,
  fromJson: machineFromJson,
};
