// V8's flags for the commands that compile. A compilation is over before most code that V8 optimises has paid for
// itself, so they keep its optimisers cheap and to the hottest functions. V8 renames its flags and complains of unknown
// ones, so a Node release that was not measured gets none.

/** A young heap that grows at once saves the early collections, and with no tasks none starts just before the exit. */
const HEAP = ['--semi-space-growth-factor=16', '--no-incremental-marking-task', '--no-minor-gc-task'];

/** TurboFan does half the work, and functions leave the interpreter one by one. */
const WITHOUT_MAGLEV = [
  ...HEAP,
  '--no-turbo-inlining',
  '--no-turbo-loop-peeling',
  '--no-turbo-escape',
  '--no-baseline-batch-compilation',
];

/** Maglev gives most of TurboFan's speed for a fraction of its work. */
const WITH_MAGLEV = {
  usual: [
    ...HEAP,
    '--no-turbofan',
    '--no-maglev-inlining',
    '--invocation-count-for-maglev=1000',
    '--invocation-count-for-maglev-osr=250',
  ],
  needsCore: true,
};

/**
 * By Node's major version:
 * - `usual`: for all input but a small file;
 * - `small`: for that, whose functions mostly run a few times and are best left to the interpreter;
 * - `crowded`: added while two threads fill two cores, since background work is then taken from them;
 * - `crowdedLong`: the same for a long input, on which more functions repay their optimisation;
 * - `needsCore`: unless the input is long, the optimiser makes better use of the last core than a thread would.
 */
export const TUNINGS = {
  20: {
    usual: [...WITHOUT_MAGLEV, '--interrupt-budget=300000', '--interrupt-budget-factor-for-feedback-allocation=4'],
    small: ['--interrupt-budget=1500000', '--interrupt-budget-factor-for-feedback-allocation=64'],
    crowded: ['--interrupt-budget=1500000', '--no-parallel-scavenge'],
    crowdedLong: ['--interrupt-budget=600000', '--no-parallel-scavenge'],
  },
  22: {
    usual: [
      ...WITHOUT_MAGLEV,
      '--invocation-count-for-feedback-allocation=4',
      '--invocation-count-for-turbofan=8000',
      '--invocation-count-for-osr=2000',
    ],
    crowded: ['--invocation-count-for-turbofan=30000', '--invocation-count-for-osr=8000', '--no-parallel-scavenge'],
  },
  24: WITH_MAGLEV,
  26: WITH_MAGLEV,
};
