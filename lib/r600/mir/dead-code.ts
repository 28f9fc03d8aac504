// Removes the instructions whose results nothing reads, in one walk backwards.
import { Kind, type MachineFunction, Mode } from './function.ts';

export function removeDeadCode(machine: MachineFunction): void {
  const { code } = machine;
  const reads = new Int32Array(machine.temps);
  const count = (index: number, change: number): void => {
    const { sources } = code[index];
    for (let k = 0; k < sources.length; k++) if (sources[k].kind === Kind.Temp) reads[sources[k].value] += change;
  };
  for (let i = 0; i < code.length; i++) count(i, 1);
  const kept = [];
  for (let i = code.length - 1; i >= 0; i--) {
    const { defs, modes } = code[i];
    let isLive = defs.length === 0 || (modes & (Mode.Ordered | Mode.Follows)) !== 0;
    for (let k = 0; k < defs.length; k++) isLive ||= reads[defs[k]] > 0;
    if (isLive) kept.push(code[i]);
    else count(i, -1);
  }
  machine.code = kept.reverse();
}
