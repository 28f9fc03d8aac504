import type { ColumnName, Listing } from '../model.ts';

/** The row that the user chose, and the lines of the input that light up with it. */
export interface Selection {
  readonly column: ColumnName;
  readonly row: number;
  readonly lines: ReadonlySet<number>;
  /** In the chosen column, these rows light up in place of those of `lines`. */
  readonly rows?: readonly number[];
}

export type Choose = (column: ColumnName, row: number, rows?: readonly number[]) => void;

export function litRows(selection: Selection | undefined, column: ColumnName, { lines }: Listing): readonly number[] {
  if (!selection) return [];
  if (selection.column === column && selection.rows) return selection.rows.toSorted((a, b) => a - b);
  return lines.flatMap((line, row) => (selection.lines.has(line) ? [row] : []));
}

/** The row that stands for the selection in a column. */
export const focusRow = (
  selection: Selection | undefined,
  column: ColumnName,
  lit: readonly number[],
): number | undefined => (selection?.column === column ? selection.row : lit.at(0));
