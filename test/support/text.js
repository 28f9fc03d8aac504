/** `count` lines, each made by `line` from its index. */
export const lines = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join('\n');
