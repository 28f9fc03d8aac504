// What follows from `Global.references`: the order of a stream, and which functions need code.
import { type Global, isLocal, type Module } from './module.ts';
import type { Value } from './values.ts';

export function noteReference(from: Global, to: Global, addressTaken: boolean): void {
  from.references.push(to);
  if (addressTaken && to.kind === 'function') to.addressTaken = true;
}

/** Adds the globals that a constant names to `found`. */
export function collectGlobals(constant: Value, found: Set<Global>): Set<Global> {
  if (constant.detail?.global) found.add(constant.detail.global);
  for (let i = 0; i < constant.args.length; i++) collectGlobals(constant.args[i], found);
  return found;
}

export function noteInitializer(global: Global): void {
  if (!global.initializer) return;
  // `llvm.used` and its like keep a function alive, but nothing can call it through them.
  const reachesProgram = !global.name.startsWith('llvm.');
  for (const other of collectGlobals(global.initializer, new Set())) noteReference(global, other, reachesProgram);
}

export const isAlwaysInline = (global: Global): boolean =>
  global.kind === 'function' && global.defined && global.attributes.function.has('alwaysinline');

/** The defined functions in source order, except that one which must be inlined comes before its callers. */
export function streamOrder(module: Module): Global[] {
  const order: Global[] = [];
  const seen = new Set<Global>();
  for (const root of module.globals.values()) {
    if (root.kind !== 'function' || !root.defined || seen.has(root)) continue;
    seen.add(root);
    const path = [{ global: root, next: 0 }];
    while (path.length > 0) {
      const top = path[path.length - 1];
      const callee = top.global.references.at(top.next++);
      if (!callee) {
        order.push(top.global);
        path.pop();
      } else if (isAlwaysInline(callee) && !seen.has(callee)) {
        seen.add(callee);
        path.push({ global: callee, next: 0 });
      }
    }
  }
  return order;
}

/** The globals that something outside the module can reach. */
export function liveGlobals(module: Module): Set<Global> {
  const live = new Set<Global>();
  for (const global of module.globals.values()) {
    if (global.defined && !isLocal(global) && global.linkage !== 'available_externally') live.add(global);
  }
  for (const global of live) for (const other of global.references) live.add(other);
  return live;
}
