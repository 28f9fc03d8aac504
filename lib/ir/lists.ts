/** Takes over `list`. Most lists of edges and operands are short, and a first `push` would make room for 17. */
export function appended<Item>(list: Item[], item: Item): Item[] {
  const { length } = list;
  if (length === 0) return [item];
  if (length === 1) return [list[0], item];
  if (length === 2) return [list[0], list[1], item];
  if (length === 3) return [list[0], list[1], list[2], item];
  list.push(item);
  return list;
}

/** Assigning to `length` calls into the engine's runtime, which costs more than a few pops. */
export function truncate(list: unknown[], length: number): void {
  for (let surplus = list.length - length; surplus > 0; surplus--) list.pop();
}

/** The engine marks what `new Array` makes as having holes. The mark spreads, and deoptimises each pass that it meets. */
export function repeated<Item>(item: Item, count: number): Item[] {
  let list: Item[] = [];
  for (let i = 0; i < count; i++) list = appended(list, item);
  return list;
}
