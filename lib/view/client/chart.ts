// Register pressure along the scheduled code, with its spills and reloads.
import { type FunctionView, highest, Listing, Mark } from '../model.ts';
import { button, counted, html, svg } from './dom.ts';
import { type Choose, focusRow, litRows, type Selection } from './selection.ts';

const HEIGHT = 100;
const MOST_STEPS = 1500;

/** A long function's rows share steps, each as high as its highest row, so that no peak is lost. */
function stepPath(counts: readonly number[], top: number): string {
  const stride = Math.ceil(counts.length / MOST_STEPS);
  let path = `M0 ${HEIGHT}`;
  for (let row = 0; row < counts.length; row += stride) {
    path += `V${HEIGHT * (1 - highest(counts.slice(row, row + stride)) / top)}H${Math.min(row + stride, counts.length)}`;
  }
  return `${path}V${HEIGHT}`;
}

const tickPath = (rows: readonly number[], from: number, to: number): string =>
  rows.map((row) => `M${row + 0.5} ${from}V${to}`).join('');

export class Chart {
  readonly element = html('figure', { class: 'chart' });
  private listing = new Listing();
  private readonly lit = svg('path', { class: 'lit' });
  private readonly cursor = svg('path', { class: 'cursor' });

  constructor(private readonly choose: Choose) {}

  show({ columns: { scheduled }, demand }: FunctionView): void {
    this.listing = scheduled ?? new Listing();
    const { pressure, marks } = this.listing;
    this.element.hidden = !pressure;
    if (!pressure) return;
    const { vgprs, sgprs, peakRow, liveAtPeak } = pressure;
    const top = Math.max(highest(vgprs), highest(sgprs), 4) * 1.1;
    const [spills, reloads] = [Mark.Spill, Mark.Reload].map((wanted) =>
      marks.flatMap((mark, row) => (mark === wanted ? [row] : [])),
    );
    const plot = svg(
      'svg',
      {
        viewBox: `0 0 ${marks.length} ${HEIGHT}`,
        preserveAspectRatio: 'none',
        role: 'img',
        'aria-label': 'Register pressure',
      },
      this.lit,
      svg('path', { class: 'vector', d: stepPath(vgprs, top) }),
      svg('path', { class: 'scalar', d: stepPath(sgprs, top) }),
      svg('path', { class: 'spill', d: tickPath(spills, HEIGHT - 24, HEIGHT - 12) }),
      svg('path', { class: 'reload', d: tickPath(reloads, HEIGHT - 12, HEIGHT) }),
      this.cursor,
    );
    plot.onclick = ({ clientX }) => {
      const { left, width } = plot.getBoundingClientRect();
      this.choose('scheduled', Math.min(Math.floor(((clientX - left) / width) * marks.length), marks.length - 1));
    };
    const peak = (bank: string, counts: readonly number[], wanted = 0): string =>
      `${bank} peak at ${highest(counts)}${wanted > highest(counts) ? ` (${wanted} before spilling)` : ''}`;
    const jump = (kind: string, rows: readonly number[]) =>
      rows.length > 0
        ? [button({ class: `key ${kind}` }, () => this.choose('scheduled', rows[0], rows), counted(rows.length, kind))]
        : [];
    const caption = html(
      'figcaption',
      {},
      html('b', {}, 'Live registers along the code'),
      button(
        { class: 'key vector', title: 'Light up what is live there' },
        () => this.choose('scheduled', peakRow, liveAtPeak),
        peak('VGPRs', vgprs, demand?.vgprs),
      ),
      button(
        { class: 'key scalar' },
        () => this.choose('scheduled', sgprs.indexOf(highest(sgprs))),
        peak('SGPRs', sgprs, demand?.sgprs),
      ),
      ...jump('spill', spills),
      ...jump('reload', reloads),
    );
    this.element.replaceChildren(caption, plot);
  }

  select(selection: Selection | undefined): void {
    const lit = litRows(selection, 'scheduled', this.listing);
    const row = focusRow(selection, 'scheduled', lit);
    this.lit.setAttribute('d', tickPath(lit, 0, HEIGHT));
    this.cursor.setAttribute('d', tickPath(row === undefined ? [] : [row], 0, HEIGHT));
  }
}
