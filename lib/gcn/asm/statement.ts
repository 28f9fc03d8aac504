// What the parsers of ALU and memory instructions both start from.
import type { Target } from '../../target/target.ts';
import type { Opcode } from '../isa/opcode.ts';
import { errorAtToken, type Token } from './lexer.ts';
import type { Modifiers } from './modifiers.ts';
import type { WrittenOperand } from './operands.ts';

export interface Statement {
  /** The mnemonic. */
  readonly at: Token;
  readonly opcode: Opcode;
  /** `_e32`, `_e64`, `_sdwa`, `_dpp`, `_e64_dpp` or nothing. */
  readonly suffix: string;
  readonly operands: WrittenOperand[];
  readonly modifiers: Modifiers;
  readonly target: Target;
}

export function expectOperands({ at, operands }: Statement, count: number): void {
  if (operands.length === count) return;
  const message = `${at.text} takes ${count} operand${count === 1 ? '' : 's'}, not ${operands.length}`;
  throw errorAtToken(operands.at(count)?.at ?? at, message);
}
