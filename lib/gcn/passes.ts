import type { Pass } from '../stream/pass.ts';
import { removeDeadInstructions } from './mir/dead-code.ts';
import type { MachineFunction } from './mir/function.ts';
import { watchColouring } from './regalloc/check.ts';
import { colour } from './regalloc/colour.ts';
import { lowerPseudos } from './regalloc/lower.ts';
import { schedule } from './regalloc/schedule.ts';
import { spill } from './regalloc/spill.ts';
import { tidyBlocks } from './regalloc/tidy.ts';

export { select } from './isel/index.ts';

export const SELECT_PASSES: readonly Pass<MachineFunction>[] = [
  { name: 'machine-dead-code', run: removeDeadInstructions },
];

export const ALLOCATE_PASSES: readonly Pass<MachineFunction>[] = [
  { name: 'schedule', run: schedule },
  { name: 'spill', run: spill },
  { name: 'colour', run: colour, watch: watchColouring },
  { name: 'lower-pseudos', run: lowerPseudos },
  { name: 'tidy-blocks', run: tidyBlocks },
];
