import { lastValueFrom, toArray } from 'rxjs';
import { gather } from '../../pipelines/compile.ts';
import {
  allocate,
  emit,
  fromJsonLines,
  legalize,
  parse,
  select,
  simplify,
  toJsonLines,
} from '../../pipelines/index.ts';

export const collect = (observable) => lastValueFrom(observable.pipe(toArray()));

export const linesOf = (records) => collect(records.pipe(toJsonLines()));

/** Compiles with a trip through JSON Lines after every stage. */
export async function compileThroughJson(text, options) {
  let lines = await linesOf(parse(text));
  for (const stage of [simplify(), legalize(options), select(), allocate()]) {
    lines = await linesOf(fromJsonLines(lines).pipe(stage));
  }
  return gather(fromJsonLines(lines).pipe(emit()));
}
