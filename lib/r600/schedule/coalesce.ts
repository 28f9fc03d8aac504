// Removes the copies that selection adds for phis and for stores, where one temp can serve both sides.
import { OPCODES, Unit } from '../isa/opcodes.ts';
import { type Instruction, isMarker, Kind, type MachineFunction, renameTemps } from '../mir/function.ts';
import { ANY_CHANNEL, Ties } from './ties.ts';

const isCopy = ({ opcode, defs, sources }: Instruction): boolean =>
  opcode === OPCODES.MOV && defs.length === 1 && sources[0].kind === Kind.Temp;

/** Where each temp is written and read, as indices into the code. */
class Mentions {
  readonly writes: Int32Array;
  readonly lastWrite: Int32Array;
  readonly lastRead: Int32Array;

  constructor({ code, temps }: MachineFunction) {
    this.writes = new Int32Array(temps);
    this.lastWrite = new Int32Array(temps);
    this.lastRead = new Int32Array(temps);
    for (let i = 0; i < code.length; i++) {
      const { defs, sources } = code[i];
      for (let k = 0; k < sources.length; k++) if (sources[k].kind === Kind.Temp) this.lastRead[sources[k].value] = i;
      for (let k = 0; k < defs.length; k++) {
        this.writes[defs[k]]++;
        this.lastWrite[defs[k]] = i;
      }
    }
  }
}

const identity = (count: number): Int32Array => new Int32Array(count).map((_, id) => id);

function apply(machine: MachineFunction, names: Int32Array): void {
  renameTemps(machine.code, names);
  machine.code = machine.code.filter((each) => !isCopy(each) || each.defs[0] !== each.sources[0].value);
}

/** A loop's copy of a phi is not needed if nothing reads it after the latch has written the next value. */
function shareLoopVariables(machine: MachineFunction, { channels }: Ties): void {
  const { writes, lastWrite, lastRead } = new Mentions(machine);
  const names = identity(machine.temps);
  machine.code.forEach((copy, index) => {
    if (!isCopy(copy)) return;
    const value = copy.defs[0];
    const variable = copy.sources[0].value;
    const isPlain = writes[value] === 1 && channels[value] === ANY_CHANNEL && writes[variable] === 2;
    if (isPlain && lastWrite[variable] > index && lastRead[value] <= lastWrite[variable]) names[value] = variable;
  });
  apply(machine, names);
}

/** An instruction writes straight to where its result is copied, if that temp is idle in between. */
function writeInPlace(machine: MachineFunction, { channels }: Ties): void {
  const { code, temps } = machine;
  const { writes, lastWrite, lastRead } = new Mentions(machine);
  const names = identity(temps);
  const lastMention = new Int32Array(temps).fill(-1);
  let start = 0;
  let end = 0;
  for (let i = 0; i < code.length; i++) {
    const instruction = code[i];
    const { defs, sources } = instruction;
    if (i >= end) for (start = i, end = i + 1; end < code.length && !isMarker(code[end]);) end++;
    if (isCopy(instruction)) {
      const from = sources[0].value;
      const to = defs[0];
      const written = lastWrite[from];
      const isFree = writes[from] === 1 && names[from] === from && channels[from] === ANY_CHANNEL && names[to] === to;
      const isLocal = written >= start && code[written].opcode.unit !== Unit.Pseudo;
      // A phi's temp holds the value only up to its next write.
      const staysValid = writes[to] === 1 || (lastRead[from] < end && (lastWrite[to] === i || lastRead[from] <= i));
      if (
        isFree &&
        isLocal &&
        staysValid &&
        lastMention[to] <= written &&
        (writes[to] > 1 || channels[to] !== ANY_CHANNEL)
      ) {
        names[from] = to;
      }
    }
    for (let k = 0; k < sources.length; k++)
      if (sources[k].kind === Kind.Temp) lastMention[names[sources[k].value]] = i;
    for (let k = 0; k < defs.length; k++) lastMention[defs[k]] = i;
  }
  apply(machine, names);
}

export function coalesce(machine: MachineFunction): void {
  const ties = new Ties(machine);
  if (machine.code.some(({ opcode }) => opcode === OPCODES.LOOP)) shareLoopVariables(machine, ties);
  writeInPlace(machine, ties);
}
