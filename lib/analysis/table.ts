type TypedArray = Uint8Array | Int16Array | Int32Array;

/**
 * A side table that is reused from one function to the next, since a fresh typed array costs far more than clearing
 * one. Each call gives the same array, at least `size` long and filled that far, and so ends the previous call's use.
 */
export function reusableTable<Table extends TypedArray>(Kind: new (size: number) => Table) {
  let table = new Kind(0);
  return (size: number, fill = 0): Table => {
    if (table.length < size) table = new Kind(2 * size);
    table.fill(fill, 0, size);
    return table;
  };
}

export const reusableTables = <Table extends TypedArray>(Kind: new (size: number) => Table, count: number) =>
  Array.from({ length: count }, () => reusableTable(Kind));
