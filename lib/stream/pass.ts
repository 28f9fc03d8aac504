import type { Target } from '../target/target.ts';

/** One step of a stage. It changes its subject in place; `target` is the function's own. */
export interface Pass<Subject> {
  /** For `--print-after` and `--time-passes`. */
  readonly name: string;
  run(subject: Subject, target: Target): void;
}
