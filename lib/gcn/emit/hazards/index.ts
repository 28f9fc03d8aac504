// Needs code with its waits. Guarantees that no path holds a sequence that the processor gets wrong.
import { Generation } from '../../../target/processors.ts';
import type { Target } from '../../../target/target.ts';
import type { MachineFunction } from '../../mir/function.ts';
import { rewriteForward } from '../flow.ts';
import { GcnHazards } from './gcn.ts';
import { Gfx10Hazards } from './gfx10.ts';
import { correctPcOffsets, Gfx11Hazards } from './gfx11.ts';

export function breakHazards(machine: MachineFunction, target: Target): void {
  const { generation } = target;
  const Hazards =
    generation < Generation.Gfx10 ? GcnHazards : generation < Generation.Gfx11 ? Gfx10Hazards : Gfx11Hazards;
  rewriteForward(machine, new Hazards(machine, target));
  if (generation === Generation.Gfx11 && target.waveSize === 64) correctPcOffsets(machine);
}
