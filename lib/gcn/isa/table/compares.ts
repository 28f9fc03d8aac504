// Vector compares. Those of one type are numbered in a run, in the order of their conditions.
import { Generation } from '../../../target/processors.ts';
import { DataType, Format, type Opcode, Trait } from '../opcode.ts';
import { __, aluRows, defineAlu, type Row, type Signature, signature } from './row.ts';

const { B16, B32, B64, F16, F32, F64, Mask } = DataType;
const { Double, Signed64, WritesExec } = Trait;

// Bits 0, 1 and 2 of a condition's index make it true for less, equal and greater; bit 3 for unordered.
const INTEGER = ['f', 'lt', 'eq', 'le', 'gt', 'ne', 'ge', 't'] as const;
const ORDERED = ['f', 'lt', 'eq', 'le', 'gt', 'lg', 'ge', 'o'] as const;
const UNORDERED = ['u', 'nge', 'nlg', 'ngt', 'nle', 'neq', 'nlt', 'tru'] as const;
const MIRRORED = [0, 4, 2, 6, 1, 5, 3, 7];
const ALWAYS = 7;

/** v_cmpx is this far from v_cmp. */
const EXEC_OFFSET = 0x10;
const GFX11_EXEC_OFFSET = 0x80;

function run<Prefix extends string, Condition extends string, Type extends string>(
  prefix: Prefix,
  conditions: readonly Condition[],
  row: Row<Type, Signature>,
): Opcode<`${Prefix}_${Condition}_${Type}`>[] {
  const writesExec = prefix === 'v_cmpx';
  const opcodes = conditions.map((condition, index) => {
    const opcode = defineAlu(`${prefix}_${condition}_${row[0]}` as const, Format.Vopc, row);
    const { numbers } = opcode;
    const offset = writesExec ? index + EXEC_OFFSET : index;
    for (let column = Generation.Gfx6; column < Generation.Gfx11; column++) {
      if (numbers[column] !== __) numbers[column] += offset;
    }
    numbers[Generation.Gfx11] += writesExec ? index + GFX11_EXEC_OFFSET : index;
    if (writesExec) opcode.traits |= WritesExec;
    return opcode;
  });
  for (let index = 0; index <= ALWAYS; index++) opcodes[index].swapped = opcodes[MIRRORED[index]];
  if (row[1].uses[0] === B16) {
    // gfx10 gave the numbers of the 16-bit compares with a fixed result to other instructions.
    opcodes[0].numbers.fill(__, Generation.Gfx10);
    opcodes[ALWAYS].numbers.fill(__, Generation.Gfx10);
  }
  return opcodes;
}

const compares = <Condition extends string, Type extends string>(
  conditions: readonly Condition[],
  rows: readonly Row<Type, Signature>[],
) => rows.flatMap((row) => [...run('v_cmp', conditions, row), ...run('v_cmpx', conditions, row)]);

const both = (type: DataType) => signature([Mask], [type, type]);

// prettier-ignore
export const INTEGER_COMPARES = compares(INTEGER, [
  // type operands   gfx6  gfx7  gfx8  gfx9  10    10.3  11
  ['i16', both(B16), __,   __,   0xa0, 0xa0, 0x88, 0x88, 0x30],
  ['u16', both(B16), __,   __,   0xa8, 0xa8, 0xa8, 0xa8, 0x38],
  ['i32', both(B32), 0x80, 0x80, 0xc0, 0xc0, 0x80, 0x80, 0x40],
  ['u32', both(B32), 0xc0, 0xc0, 0xc8, 0xc8, 0xc0, 0xc0, 0x48],
  ['i64', both(B64), 0xa0, 0xa0, 0xe0, 0xe0, 0xa0, 0xa0, 0x50, Signed64],
  ['u64', both(B64), 0xe0, 0xe0, 0xe8, 0xe8, 0xe0, 0xe0, 0x58],
]);

// prettier-ignore
export const ORDERED_COMPARES = compares(ORDERED, [
  // type operands   gfx6  gfx7  gfx8  gfx9  10    10.3  11
  ['f16', both(F16), __,   __,   0x20, 0x20, 0xc8, 0xc8, 0x00],
  ['f32', both(F32), 0x00, 0x00, 0x40, 0x40, 0x00, 0x00, 0x10],
  ['f64', both(F64), 0x20, 0x20, 0x60, 0x60, 0x20, 0x20, 0x20, Double],
]);

// prettier-ignore
export const UNORDERED_COMPARES = compares(UNORDERED, [
  // type operands   gfx6  gfx7  gfx8  gfx9  10    10.3  11
  ['f16', both(F16), __,   __,   0x28, 0x28, 0xe8, 0xe8, 0x08],
  ['f32', both(F32), 0x08, 0x08, 0x48, 0x48, 0x08, 0x08, 0x18],
  ['f64', both(F64), 0x28, 0x28, 0x68, 0x68, 0x28, 0x28, 0x28, Double],
]);

const CLASS_16 = signature([Mask], [F16, B16]);
const CLASS_32 = signature([Mask], [F32, B32]);
const CLASS_64 = signature([Mask], [F64, B32]);

// prettier-ignore
export const CLASS_TESTS = aluRows(Format.Vopc, [
  // name              operands  gfx6  gfx7  gfx8  gfx9  10    10.3  11
  ['v_cmp_class_f16',  CLASS_16, __,   __,   0x14, 0x14, 0x8f, 0x8f, 0x7d],
  ['v_cmp_class_f32',  CLASS_32, 0x88, 0x88, 0x10, 0x10, 0x88, 0x88, 0x7e],
  ['v_cmp_class_f64',  CLASS_64, 0xa8, 0xa8, 0x12, 0x12, 0xa8, 0xa8, 0x7f, Double],
  ['v_cmpx_class_f16', CLASS_16, __,   __,   0x15, 0x15, 0x9f, 0x9f, 0xfd, WritesExec],
  ['v_cmpx_class_f32', CLASS_32, 0x98, 0x98, 0x11, 0x11, 0x98, 0x98, 0xfe, WritesExec],
  ['v_cmpx_class_f64', CLASS_64, 0xb8, 0xb8, 0x13, 0x13, 0xb8, 0xb8, 0xff, WritesExec | Double],
]);
