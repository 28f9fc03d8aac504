// The runs that fill each command's code cache, in order. `from` is a command whose output is the run's input.
export const WARM_UPS = {};
