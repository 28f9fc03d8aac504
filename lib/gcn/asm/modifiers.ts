// The words after an instruction's operands, such as `offset:16`, `glc` and `op_sel:[1,0,0]`.
import { SDWA_SELECTS, SDWA_UNUSED } from '../isa/immediates.ts';
import { AluModifier } from '../isa/instruction.ts';
import { ImmediateKind, type Opcode } from '../isa/opcode.ts';
import { MEMORY_MODIFIERS } from '../isa/print.ts';
import { DIMENSIONS } from '../isa/shape.ts';
import type { ExpressionParser } from './expression.ts';
import { isDppControl, parseDppControl, parseFieldList, parseImmediate } from './immediates.ts';
import { errorAtToken, type Token, TokenKind } from './lexer.ts';

type Reader = (parser: ExpressionParser, opcode: Opcode) => number;

const upTo =
  (highest: number): Reader =>
  (parser) =>
    parser.integer(0, highest);
const oneOf =
  (choices: readonly string[]): Reader =>
  (parser) =>
    parser.lexer.choice(choices);
const bitList: Reader = (parser) => parseFieldList(parser, 1, 4, 1);

const offset: Reader = (parser, { immediateKind }) =>
  immediateKind === ImmediateKind.Swizzle
    ? parseImmediate(parser, immediateKind)
    : parser.integer(-(2 ** 31), 2 ** 31 - 1);

const DIMENSION_NAMES = DIMENSIONS.map(([name]) => name);

const dimension: Reader = ({ lexer }) =>
  lexer.choice(
    lexer.token.text.startsWith('SQ_') ? DIMENSION_NAMES.map((name) => `SQ_RSRC_IMG_${name}`) : DIMENSION_NAMES,
  );

/** Those that take a value after a colon. */
// prettier-ignore
const READERS = new Map<string, Reader>([
  ['offset',     offset],
  ['offset0',    upTo(255)],
  ['offset1',    upTo(255)],
  ['dmask',      upTo(15)],
  ['dim',        dimension],
  ['mul',        ({ lexer }) => [0, AluModifier.Mul2, AluModifier.Mul4][lexer.choice(['1', '2', '4'])]],
  ['div',        ({ lexer }) => [0, AluModifier.Div2][lexer.choice(['1', '2'])]],
  ['op_sel',     bitList],
  ['op_sel_hi',  bitList],
  ['neg_lo',     bitList],
  ['neg_hi',     bitList],
  ['dst_sel',    oneOf(SDWA_SELECTS)],
  ['dst_unused', oneOf(SDWA_UNUSED)],
  ['src0_sel',   oneOf(SDWA_SELECTS)],
  ['src1_sel',   oneOf(SDWA_SELECTS)],
  ['dpp8',       (parser) => parseFieldList(parser, 8, 8, 3)],
  ['row_mask',   upTo(15)],
  ['bank_mask',  upTo(15)],
  ['bound_ctrl', upTo(1)],
  ['fi',         upTo(1)],
]);

const FLAGS = new Set(['clamp', ...MEMORY_MODIFIERS.map(([name]) => name)]);

/** All the DPP controls are filed under this name. */
export const DPP_CONTROL = 'dpp';

export const isModifier = ({ text }: Token): boolean => READERS.has(text) || FLAGS.has(text) || isDppControl(text);

/** An instruction takes the modifiers that it can have, and any that are left are errors. */
export class Modifiers {
  private readonly values = new Map<string, { at: Token; value: number }>();

  constructor(parser: ExpressionParser, opcode: Opcode) {
    const { lexer } = parser;
    while (!lexer.atLineEnd && !lexer.is('::')) {
      if (!isModifier(lexer.token)) throw lexer.unexpected('a modifier or the end of the line');
      const at = lexer.take(TokenKind.Name, 'a modifier');
      const reader = READERS.get(at.text);
      const name = reader || FLAGS.has(at.text) ? at.text : DPP_CONTROL;
      if (this.has(name)) throw errorAtToken(at, `${at.text} is given twice`);
      if (reader) lexer.expect(':');
      this.values.set(name, {
        at,
        value: reader ? reader(parser, opcode) : name === DPP_CONTROL ? parseDppControl(parser, at) : 1,
      });
      lexer.accept(',');
    }
  }

  has(name: string): boolean {
    return this.values.has(name);
  }

  take(name: string, otherwise = 0): number {
    const value = this.values.get(name)?.value ?? otherwise;
    this.values.delete(name);
    return value;
  }

  rejectRest(): void {
    for (const { at } of this.values.values()) throw errorAtToken(at, `this instruction cannot have ${at.text}`);
  }
}
