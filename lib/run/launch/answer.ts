// What the simulator and the interpreter have in common, and the answer to a launch.
import type { Dispatch, Output } from './dispatch.ts';
import { decodeElements, type Element } from './elements.ts';
import type { Launch } from './launch.ts';

export interface RunOptions {
  /** Also report what only Mesa holds to be a hazard. */
  readonly strict?: boolean;
  /** Gets a line for each instruction run. */
  readonly trace?: (line: string) => void;
  /** The instructions that one wave may run before it counts as an endless loop. */
  readonly stepLimit?: number;
}

export const DEFAULT_STEP_LIMIT = 20_000_000;

export type Stats = Readonly<Record<string, number>>;

export interface Outcome {
  readonly dispatch: Dispatch;
  readonly stats: Stats;
}

/** A loaded program. `run` throws a `LaunchError` for a launch that does not fit or that goes wrong. */
export interface Engine {
  run(launch: Launch, options?: RunOptions): Outcome;
}

export interface Success {
  readonly buffers: Record<string, Element[]>;
  readonly results?: Element[][];
  readonly stats: Stats;
}

export type Answer = Success | { readonly error: string };

const elementsOf = ({ type, allocation }: Output): Element[] => decodeElements(type, allocation.contents);

export function answerOf({ dispatch, stats }: Outcome): Success {
  const buffers = Object.fromEntries([...dispatch.buffers].map(([index, output]) => [index, elementsOf(output)]));
  return dispatch.results.length ? { buffers, results: dispatch.results.map(elementsOf), stats } : { buffers, stats };
}
