import type { Func } from '../function.ts';
import { spellName } from '../spelling.ts';
import { VOID } from '../types.ts';
import type { Block, Value } from '../values.ts';

/** What a function's values and blocks are called in text. Those with no name, or a repeated one, get LLVM's numbers. */
export class LocalNames {
  private readonly values: string[];
  private readonly blocks: string[];
  private readonly taken = new Set<string>();
  private nextNumber = 0;

  constructor(func: Func) {
    this.values = new Array<string>(func.valueCount);
    this.nameAll(func.parameters);
    this.blocks = func.blocks.map((block) => {
      const name = this.choose(block.name);
      this.nameAll(block.phis);
      this.nameAll(block.body);
      return name;
    });
  }

  /** With its `%`; undefined for a constant or an instruction without a result. */
  ofValue(value: Value): string | undefined {
    return value.id < 0 ? undefined : this.values[value.id];
  }

  ofBlock(block: Block): string {
    return this.blocks[block.id];
  }

  private nameAll(values: readonly Value[]): void {
    for (let i = 0; i < values.length; i++) {
      if (values[i].type !== VOID) this.values[values[i].id] = this.choose(values[i].name);
    }
  }

  private choose(name: string): string {
    if (name === '' || this.taken.has(name)) return `%${this.nextNumber++}`;
    this.taken.add(name);
    return `%${spellName(name)}`;
  }
}
