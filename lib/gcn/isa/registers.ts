// Each generation's codes for registers, and their names in assembly.
import { Generation } from '../../target/processors.ts';
import { Register } from './operand.ts';

const { Gfx6, Gfx7, Gfx8, Gfx9, Gfx10, Gfx11 } = Generation;

/** Numbered scalar registers: s0 up to here. */
export const sgprCount = (generation: Generation): number =>
  generation >= Gfx10 ? 106 : generation >= Gfx8 ? 102 : 104;
export const ttmpCount = (generation: Generation): number => (generation >= Gfx9 ? 16 : 12);

export interface NamedRegister {
  readonly name: string;
  readonly register: Register;
  /** A pair has halves with `_lo` and `_hi`. Anything else keeps its name at any size. */
  readonly isPair: boolean;
  readonly from: Generation;
  readonly to: Generation;
}

// prettier-ignore
const ROWS: readonly (readonly [string, Register, boolean, Generation, Generation])[] = [
  ['vcc',               Register.Vcc,          true,  Gfx6,  Gfx11],
  ['exec',              Register.Exec,         true,  Gfx6,  Gfx11],
  ['flat_scratch',      Register.FlatScratch,  true,  Gfx7,  Gfx9],
  ['xnack_mask',        Register.XnackMask,    true,  Gfx8,  Gfx9],
  ['m0',                Register.M0,           false, Gfx6,  Gfx11],
  ['null',              Register.Null,         false, Gfx10, Gfx11],
  ['src_shared_base',   Register.SharedBase,   false, Gfx9,  Gfx11],
  ['src_shared_limit',  Register.SharedLimit,  false, Gfx9,  Gfx11],
  ['src_private_base',  Register.PrivateBase,  false, Gfx9,  Gfx11],
  ['src_private_limit', Register.PrivateLimit, false, Gfx9,  Gfx11],
  ['src_vccz',          Register.Vccz,         false, Gfx6,  Generation.Gfx10_3],
  ['src_execz',         Register.Execz,        false, Gfx6,  Generation.Gfx10_3],
  ['src_scc',           Register.Scc,          false, Gfx6,  Gfx11],
];

export const NAMED_REGISTERS: readonly NamedRegister[] = ROWS.map(([name, register, isPair, from, to]) => ({
  name,
  register,
  isPair,
  from,
  to,
}));

export const namedRegisterAt = (number: number): NamedRegister | undefined =>
  NAMED_REGISTERS.find(({ register, isPair }) => number === register || (isPair && number === register + 1));

export const isTtmp = (number: number): boolean => number >= Register.Ttmp0 && number < Register.M0;

export function registerName(first: number, size: number): string {
  const named = first < Register.V0 && first >= Register.Vcc ? namedRegisterAt(first) : undefined;
  if (named) return !named.isPair || size > 1 ? named.name : `${named.name}_${first === named.register ? 'lo' : 'hi'}`;
  const bank = first >= Register.V0 ? 'v' : isTtmp(first) ? 'ttmp' : 's';
  const index = first - (first >= Register.V0 ? Register.V0 : isTtmp(first) ? Register.Ttmp0 : 0);
  return size === 1 ? `${bank}${index}` : `${bank}[${index}:${index + size - 1}]`;
}

/** The code of a register that the generation has. */
export function registerCode(number: number, generation: Generation): number {
  if (number <= Register.VccHi || number >= Register.SharedBase) return number;
  if (number >= Register.XnackMask) return 104 + number - Register.XnackMask;
  if (number >= Register.FlatScratch) return sgprCount(generation) + number - Register.FlatScratch;
  if (number < Register.M0) return number + 16 - ttmpCount(generation);
  // gfx11 exchanged m0 and null.
  return generation >= Gfx11 && number <= Register.Null ? number ^ 1 : number;
}

export function hasRegister(number: number, generation: Generation): boolean {
  if (number >= Register.V0) return number < Register.End;
  if (number < Register.Vcc) return number >= 0 && number < sgprCount(generation);
  if (isTtmp(number)) return number < Register.Ttmp0 + ttmpCount(generation);
  const named = namedRegisterAt(number);
  return named !== undefined && generation >= named.from && generation <= named.to;
}

const scalarsByCode: Int16Array[] = [];

function invertCodes(generation: Generation): Int16Array {
  const numbers = new Int16Array(Register.V0).fill(Register.None);
  for (let number = 0; number < Register.V0; number++) {
    if (hasRegister(number, generation)) numbers[registerCode(number, generation)] = number;
  }
  return numbers;
}

/** `Register.None` if the code is not a register's. */
export const registerOfCode = (code: number, generation: Generation): number =>
  code >= Register.V0 ? code : (scalarsByCode[generation] ??= invertCodes(generation))[code];
