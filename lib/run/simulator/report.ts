// The words of reports and traces.
import { register, Register } from '../../gcn/isa/operand.ts';
import { printInstruction, printOperand } from '../../gcn/isa/print.ts';
import { LaunchError } from '../launch/errors.ts';
import type { Step } from './step.ts';
import type { Wave } from './wave.ts';

export const textOf = (step: Step): string => printInstruction(step.instruction, step.target);

export const registerName = (number: number, step: Step): string =>
  number === Register.Scc ? 'scc' : printOperand(register(number), step.target);

/** Adds the instruction, its place and the work-item. A fault of the whole wave names its first active one. */
export function reportOf(wave: Wave, message: string): LaunchError {
  const { dispatch, workgroup, kernel } = wave.group;
  const lane = wave.lane >= 0 ? wave.lane : wave.firstLane;
  const item = dispatch.globalId(workgroup, wave.index * wave.size + lane).slice(0, dispatch.launch.dimensions);
  const place = kernel.program.describe(wave.step?.address ?? wave.pc);
  const instruction = wave.step ? `\`${textOf(wave.step)}\` ` : '';
  return new LaunchError(`${message}, in ${instruction}at ${place}, work-item [${item.join(', ')}]`);
}

const word = (value: number): string => (value >>> 0).toString(16).padStart(8, '0');

function valueOf(wave: Wave, number: number): string {
  if (number === Register.Scc) return String(wave.scalars[number]);
  if (number < Register.V0) return word(wave.scalars[number]);
  const { bits } = wave.row(number);
  const lanes = Array.from({ length: wave.span }, (_, lane) => (wave.isActive(lane) ? word(bits[lane]) : '-'));
  return lanes.length > 1 && lanes.every((lane) => lane === lanes[0]) ? `[${lanes[0]} ...]` : `[${lanes.join(' ')}]`;
}

/** The workgroup and wave, the place, the instruction, and what it wrote. */
export function traceLine(wave: Wave, step: Step): string {
  const { workgroup, kernel } = wave.group;
  const values = [...new Set(step.writes)].map((number) => `${registerName(number, step)}=${valueOf(wave, number)}`);
  const head = `${workgroup.id.join(',')}/${wave.index} ${kernel.program.describe(step.address)}: ${textOf(step)}`;
  return values.length ? `${head} ; ${values.join(' ')}` : head;
}
