// The one loop through which every pass runs.
import type { Global } from '../ir/module.ts';
import { InputError } from './diagnostic.ts';
import { InternalError } from './errors.ts';
import type { Pass } from './pass.ts';

export interface PassEvent {
  readonly pass: string;
  readonly functionName: string;
  readonly milliseconds: number;
  /** The function as the pass left it. Call it at once: the next pass changes the function. */
  print(): string;
}

export interface Instruments {
  /** Check the function after each stage. Input is always checked. */
  readonly verify?: boolean;
  afterPass?(event: PassEvent): void;
}

/** Runs the steps of a stage on one function. */
export class PassLoop {
  constructor(
    private readonly global: Global,
    private readonly instruments: Instruments,
  ) {}

  /** A step that makes its subject. */
  step<Subject>(pass: string, work: () => Subject, print: (subject: Subject) => string): Subject {
    const { afterPass } = this.instruments;
    const start = afterPass ? performance.now() : 0;
    let subject: Subject;
    try {
      subject = work();
    } catch (error) {
      throw error instanceof InputError ? error : new InternalError(pass, this.global.name, error);
    }
    afterPass?.({
      pass,
      functionName: this.global.name,
      milliseconds: performance.now() - start,
      print: () => print(subject),
    });
    return subject;
  }

  run<Subject, Context>(
    passes: readonly Pass<Subject, Context>[],
    subject: Subject,
    target: Context,
    print: (subject: Subject) => string,
  ): void {
    for (const pass of passes) {
      const check = this.check(pass.name, () => pass.watch?.(subject, target));
      this.step(pass.name, () => (pass.run(subject, target), subject), print);
      if (check) this.check(pass.name, check);
    }
  }

  /** Under `verify`. What it finds is our own fault, whatever it throws. */
  check<Result>(name: string, verifier: () => Result): Result | undefined {
    if (!this.instruments.verify) return undefined;
    try {
      return verifier();
    } catch (error) {
      throw new InternalError(name, this.global.name, error);
    }
  }
}
