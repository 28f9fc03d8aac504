// Finds the match that POSIX asks for: the leftmost, then the longest, with each step as long as those before allow.
//
// The search is depth-first, and tries each step's longer ends first, so the first way to reach a position is the
// preferred one. It never visits a state twice at one position, even from another start. Its time is therefore at
// most the pattern's size times the text's. Between a capture and its repeat the captured text is part of the state,
// which costs a polynomial.
import { ACCEPT, type Automaton, automatonOf, canTakeLineFeed, type Span, type Step } from './steps.ts';
import { type Boundary, type ByteSet, LINE_FEED, type Node } from './syntax.ts';

/** A bit for each slot at each position from `base` on. A slot is a run, or a state of an automaton. */
class Visits {
  private bits = new Uint8Array(1024);
  private used = 0;
  private base = 0;
  private stride = 1;

  reset(base: number, slots: number): void {
    if (this.used > 0) this.bits.fill(0, 0, this.used);
    this.used = 0;
    this.base = base;
    this.stride = (slots + 7) >> 3;
  }

  isEmptyFrom(position: number): boolean {
    return (position - this.base) * this.stride >= this.used;
  }

  /** Whether this is the first visit. */
  add(slot: number, position: number): boolean {
    const index = (position - this.base) * this.stride + (slot >> 3);
    if (index >= this.used) this.extendTo(index);
    const before = this.bits[index];
    this.bits[index] = before | (1 << (slot & 7));
    return this.bits[index] !== before;
  }

  private extendTo(index: number): void {
    this.used = index + 1;
    if (index < this.bits.length) return;
    const larger = new Uint8Array(index * 2);
    larger.set(this.bits);
    this.bits = larger;
  }
}

const isWordAt = (text: string, position: number): boolean => /\w/.test(text.charAt(position));

function isAt(boundary: Boundary, text: string, position: number): boolean {
  switch (boundary) {
    case 'lineStart':
      return position === 0 || text.charCodeAt(position - 1) === LINE_FEED;
    case 'lineEnd':
      return position === text.length || text.charCodeAt(position) === LINE_FEED;
    case 'wordStart':
      return !isWordAt(text, position - 1) && isWordAt(text, position);
    case 'wordEnd':
      return isWordAt(text, position - 1) && !isWordAt(text, position);
  }
}

/** Holds the memory of one search after another. */
export class Searcher {
  private readonly visits = new Visits();
  private readonly localVisits = new Visits();
  private readonly capturedVisits = new Set<string>();
  private steps: readonly Step[] = [];
  private text = '';
  private exactText = '';
  /** Each step's first slot. */
  private readonly slots: number[] = [];
  /** The spans that are repeated, and the steps whose outcome depends on them. */
  private repeated: Span[] = [];
  private firstDependent = 0;
  private lastDependent = -1;
  private readonly path: number[] = [];
  private best: number[] | undefined;

  /**
   * Gives where each step starts, and then where the last ends. Where case is ignored, `text` is in lower case, and
   * `exactText` is not.
   */
  find(steps: readonly Step[], text: string, exactText: string): number[] | undefined {
    const slotCount = this.prepare(steps, text, exactText);
    let required = '';
    for (let i = 0; i < steps.length; i++) {
      const step = steps[i];
      if (step.kind === 'text' && step.text.length > required.length) required = step.text;
    }
    const staysOnLine = !steps.some(canTakeLineFeed);
    this.visits.reset(0, slotCount);
    let requiredAt = required ? -1 : text.length;
    for (let start = 0; start <= text.length && !this.best; start++) {
      if (start > requiredAt) {
        requiredAt = text.indexOf(required, start);
        if (requiredAt < 0) break;
        if (staysOnLine) start += text.slice(start, requiredAt).lastIndexOf('\n') + 1;
      }
      start = this.nextStart(start, requiredAt);
      if (start < 0) break;
      if (start > requiredAt) {
        start--;
        continue;
      }
      if (this.visits.isEmptyFrom(start)) this.visits.reset(start, slotCount);
      if (this.capturedVisits.size > 0) this.capturedVisits.clear();
      this.explore(0, start);
    }
    return this.best;
  }

  private prepare(steps: readonly Step[], text: string, exactText: string): number {
    this.steps = steps;
    this.text = text;
    this.exactText = exactText;
    this.best = undefined;
    this.repeated = [];
    this.firstDependent = steps.length;
    this.lastDependent = -1;
    let slotCount = 1;
    for (let i = 0; i < steps.length; i++) {
      const step = steps[i];
      this.slots[i] = slotCount;
      if (step.kind === 'run') slotCount++;
      else if (step.kind === 'automaton') slotCount += step.states.length;
      else if (step.kind === 'again' || step.kind === 'template') {
        this.repeated.push(...(step.kind === 'again' ? [step.span] : step.spans.values()));
        this.firstDependent = Math.min(...this.repeated.map((span) => span.first));
        this.lastDependent = i;
      }
    }
    return slotCount;
  }

  /** Skips what the first step rules out, as far as just past `limit` at least. -1 if nothing is left. */
  private nextStart(start: number, limit: number): number {
    const { text } = this;
    const first = this.steps.at(0);
    if (first?.kind === 'text') return text.indexOf(first.text, start);
    if (first?.kind === 'run' && first.min > 0) {
      while (start <= limit && start < text.length && first.set[text.charCodeAt(start)] === 0) start++;
    } else if (first?.kind === 'boundary' && first.boundary === 'lineStart' && start > 0) {
      return text.indexOf('\n', start - 1) + 1 || -1;
    }
    return start;
  }

  private explore(index: number, position: number): void {
    const { steps, text, path } = this;
    for (; index < steps.length; index++) {
      path[index] = position;
      const step = steps[index];
      if (step.kind === 'text') {
        if (!text.startsWith(step.text, position)) return;
        position += step.text.length;
      } else if (step.kind === 'boundary') {
        if (!isAt(step.boundary, text, position)) return;
      } else if (step.kind === 'again') {
        const captured = this.exactText.slice(path[step.span.first], path[step.span.end]);
        if (!this.exactText.startsWith(captured, position)) return;
        position += captured.length;
      } else {
        const visits = this.visitsFor(index, position);
        if (!visits) return;
        if (step.kind === 'run') return this.exploreRun(index, position, step.set, step.min, step.max, visits);
        const ends =
          step.kind === 'template'
            ? this.endsOfTemplate(step.node, step.spans, position)
            : this.endsOf(step, position, this.slots[index], visits);
        for (let i = ends.length - 1; i >= 0; i--) this.explore(index + 1, ends[i]);
        return;
      }
    }
    path[index] = position;
    if (!this.best || position > this.best[index]) this.best = path.slice(0, index + 1);
  }

  /** Undefined if the step has been tried here with the same captures. */
  private visitsFor(index: number, position: number): Visits | undefined {
    if (index < this.firstDependent || index > this.lastDependent) return this.visits;
    let key = `${index} ${position}`;
    for (const { first, end } of this.repeated) {
      key += ` ${this.path[Math.min(first, index)]} ${this.path[Math.min(end, index)]}`;
    }
    if (this.capturedVisits.has(key)) return undefined;
    this.capturedVisits.add(key);
    this.localVisits.reset(position, this.slots[this.lastDependent]);
    return this.localVisits;
  }

  private exploreRun(index: number, position: number, set: ByteSet, min: number, max: number, visits: Visits): void {
    const { text } = this;
    const slot = this.slots[index];
    const shortest = position + min;
    const limit = Math.min(position + max, text.length);
    if (shortest > limit) return;
    for (let at = position; at < shortest; at++) if (set[text.charCodeAt(at)] === 0) return;
    let end = shortest;
    if (max === Infinity) {
      // Whoever came to a position before has also been to the rest of the run.
      if (!visits.add(slot, end)) return;
      while (end < limit && set[text.charCodeAt(end)] === 1 && visits.add(slot, end + 1)) end++;
      for (; end >= shortest; end--) this.explore(index + 1, end);
    } else {
      while (end < limit && set[text.charCodeAt(end)] === 1) end++;
      for (; end >= shortest; end--) if (visits !== this.visits || visits.add(slot, end)) this.explore(index + 1, end);
    }
  }

  private endsOfTemplate(node: Node, spans: ReadonlyMap<number, Span>, position: number): number[] {
    const automaton = automatonOf(node, (group) => {
      const span = spans.get(group);
      return span ? this.text.slice(this.path[span.first], this.path[span.end]) : '';
    });
    this.localVisits.reset(position, automaton.states.length);
    return this.endsOf(automaton, position, 0, this.localVisits);
  }

  /** Where the automaton can stop that it has not stopped before, in ascending order. */
  private endsOf({ states, entry }: Automaton, position: number, slot: number, visits: Visits): number[] {
    const { text } = this;
    const ends: number[] = [];
    for (let pending = [entry]; pending.length > 0; position++) {
      const following: number[] = [];
      for (let id = pending.pop(); id !== undefined; id = pending.pop()) {
        if (!visits.add(slot + id, position)) continue;
        const { set, boundary, next } = states[id];
        if (id === ACCEPT) ends.push(position);
        else if (set) {
          if (position < text.length && set[text.charCodeAt(position)] === 1) following.push(next[0]);
        } else if (!boundary || isAt(boundary, text, position)) {
          for (let i = 0; i < next.length; i++) pending.push(next[i]);
        }
      }
      pending = following;
    }
    return ends;
  }
}
