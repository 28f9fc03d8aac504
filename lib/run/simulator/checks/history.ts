import type { Step } from '../step.ts';

/** How far back hazards are looked for. */
const DEPTH = 32;

/** The instructions that a wave ran last. */
export class History {
  private readonly steps = new Array<Step | undefined>(DEPTH);
  private count = 0;
  /** A hash of just those instructions: each shift drops what is left of the oldest. */
  path = 0;

  reset(): void {
    this.steps.fill(undefined);
    this.count = 0;
    this.path = 0;
  }

  add(step: Step): void {
    this.steps[this.count++ & (DEPTH - 1)] = step;
    this.path = (this.path << 1) ^ step.salt;
  }

  /** 0 is the latest. */
  back(distance: number): Step | undefined {
    return distance < DEPTH ? this.steps[(this.count - 1 - distance) & (DEPTH - 1)] : undefined;
  }
}
