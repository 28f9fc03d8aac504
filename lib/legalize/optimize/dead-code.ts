// Removes the instructions of parsed or legal IR that no effect depends on, cycles of phis included.
import { type Func, hasEffect } from '../../ir/function.ts';
import { truncate } from '../../ir/lists.ts';
import type { Value } from '../../ir/values.ts';

export function removeDeadCode(func: Func): void {
  const { blocks } = func;
  const live = new Uint8Array(func.valueCount);
  const work: Value[] = [];
  // Going backwards, most instructions are known to be live before they are reached.
  for (let b = blocks.length - 1; b >= 0; b--) {
    const { body } = blocks[b];
    for (let i = body.length - 1; i >= 0; i--) {
      if (live[body[i].id] || !hasEffect(body[i])) continue;
      live[body[i].id] = 1;
      for (let value: Value | undefined = body[i]; value; value = work.pop()) {
        const { args } = value;
        for (let k = 0; k < args.length; k++) {
          const { id } = args[k];
          if (id < 0 || live[id]) continue;
          live[id] = 1;
          work.push(args[k]);
        }
      }
    }
  }
  for (let b = 0; b < blocks.length; b++) {
    sweep(blocks[b].phis, live);
    sweep(blocks[b].body, live);
  }
}

function sweep(values: Value[], live: Uint8Array): void {
  let kept = 0;
  for (let i = 0; i < values.length; i++) if (live[values[i].id]) values[kept++] = values[i];
  truncate(values, kept);
}
