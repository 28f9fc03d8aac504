/** Ends one launch, and becomes its `{"error": ...}` answer. The launches after it still run. */
export class LaunchError extends Error {
  override readonly name = 'LaunchError';
}

/** The running kernel did something wrong. The engine that catches it adds the instruction and the work-item. */
export class Fault extends Error {
  override readonly name = 'Fault';
}
