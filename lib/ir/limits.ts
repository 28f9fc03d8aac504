/** Input past these is refused. docs/commands.md lists them. */
export const MAX_INPUT_BYTES = 256 * 2 ** 20;
/** Of types within types and constants within constants. */
export const MAX_NESTING = 256;
export const MAX_INTEGER_BITS = 4096;
export const MAX_VECTOR_LENGTH = 4096;
export const MAX_ARRAY_LENGTH = 2 ** 40;
/** Of a variable with an initializer other than zero or undef. */
export const MAX_DATA_BYTES = 256 * 2 ** 20;
/** A larger one is read as this. */
export const MAX_ALIGNMENT = 2 ** 30;
