// The names that mean our own commands in a RUN line.

export const COMMAND_NAMES = [
  'll-parse',
  'll-legalize',
  'gcn-isel',
  'gcn-ra',
  'gcn-emit',
  'gcn-llc',
  'gcn-print',
  'gcn-mc',
  'gcn-run',
  'filecheck',
] as const;

export type CommandName = (typeof COMMAND_NAMES)[number];

export const PROGRAMS = new Map<string, CommandName>([
  ...COMMAND_NAMES.map((name) => [name, name] as const),
  ['llc', 'gcn-llc'],
  ['FileCheck', 'filecheck'],
]);

/** An internal error ends our commands as an abort ends LLVM's, and `not` accepts neither. */
export const ABORT_STATUS = 134;
export const TEST_ENVIRONMENT = { LLGCN_INTERNAL_ERROR_STATUS: String(ABORT_STATUS) };
