// The flow graph of the stage in which a row was last chosen, laid out by dagre.
import { Graph, layout } from '@dagrejs/dagre';
import { type ColumnName, type FunctionView, Listing, Mark } from '../model.ts';
import { button, counted, html, type Panel, panel, svg } from './dom.ts';
import { type Choose, focusRow, litRows, type Selection } from './selection.ts';

/** Layout takes more than linear time, so a larger graph is shown around the selection. */
const MOST_NODES = 200;
const NODE_HEIGHT = 32;
const CHARACTER_WIDTH = 6.7;
const LONGEST_LABEL = 18;
const MARGIN = 12;

interface Point {
  readonly x: number;
  readonly y: number;
}

/** Rounds each corner of a route. */
function curveThrough(points: readonly Point[]): string {
  const corners = points.slice(1, -1).map(({ x, y }, i) => {
    const next = points[i + 2];
    return `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
  });
  const [first, last] = [points[0], points[points.length - 1]];
  return `M${first.x} ${first.y}${corners.join('')}L${last.x} ${last.y}`;
}

export class FlowGraph {
  readonly panel: Panel;
  private columns: FunctionView['columns'] = {};
  private column: ColumnName = 'legal';
  private selection: Selection | undefined;
  private drawn: { listing: Listing; boxes: Map<number, SVGElement> } | undefined;
  private readonly note = html('span', { class: 'count' });
  private readonly zoom = button(
    { class: 'zoom', title: 'Switch between the whole width and full size' },
    () => this.toggleZoom(),
    'zoom',
  );
  private readonly scroller = html('div', { class: 'scroller graph', tabindex: 0, 'aria-label': 'flow graph' });

  constructor(private readonly choose: Choose) {
    this.panel = panel(
      'flow',
      'The blocks of the stage that was last clicked',
      [this.note, this.zoom],
      this.scroller,
      () => this.select(this.selection),
    );
  }

  show({ columns }: FunctionView): void {
    this.columns = columns;
    this.column = columns.legal ? 'legal' : 'assembly';
  }

  select(selection: Selection | undefined): void {
    this.selection = selection;
    if (!this.panel.isOpen()) return;
    if (selection && this.columns[selection.column]?.nodes.length) this.column = selection.column;
    const listing = this.columns[this.column] ?? new Listing();
    const nodeAt = (row: number): number =>
      Math.max(
        listing.nodes.findLastIndex((node) => node.row <= row),
        0,
      );
    const lit = litRows(selection, this.column, listing);
    const row = focusRow(selection, this.column, lit);
    const focus = nodeAt(row ?? 0);
    const isInSight = this.drawn?.listing === listing && (row === undefined || this.drawn.boxes.has(focus));
    const { boxes } =
      isInSight && this.drawn ? this.drawn : (this.drawn = { listing, boxes: this.draw(listing, focus) });
    const litNodes = new Set([...lit, ...(row === undefined ? [] : [row])].map(nodeAt));
    for (const [index, box] of boxes) box.classList.toggle('lit', litNodes.has(index));
    if (row !== undefined || !isInSight) this.reveal(boxes.get(focus));
  }

  private toggleZoom(): void {
    this.zoom.ariaPressed = String(this.scroller.classList.toggle('zoomed'));
    this.select(this.selection);
  }

  private reveal(box: SVGElement | undefined): void {
    if (!box) return;
    const [inner, outer] = [box.getBoundingClientRect(), this.scroller.getBoundingClientRect()];
    if (
      inner.top >= outer.top &&
      inner.bottom <= outer.bottom &&
      inner.left >= outer.left &&
      inner.right <= outer.right
    )
      return;
    this.scroller.scrollBy(
      inner.left - outer.left - (outer.width - inner.width) / 2,
      inner.top - outer.top - outer.height / 3,
    );
  }

  private draw(listing: Listing, focus: number): Map<number, SVGElement> {
    const { nodes } = listing;
    const first = Math.max(Math.min(focus - MOST_NODES / 2, nodes.length - MOST_NODES), 0);
    const shown = [...nodes.keys()].slice(first, first + MOST_NODES);
    const part = shown.length < nodes.length ? `${first + 1}–${first + shown.length} of ` : '';
    this.note.textContent = `${this.column}: ${part}${counted(nodes.length, 'block')}`;

    const graph = new Graph().setGraph({ nodesep: 16, edgesep: 8, ranksep: 22, marginx: MARGIN, marginy: MARGIN });
    for (const index of shown) {
      const characters = Math.min(Math.max(nodes[index].label.length, 8), LONGEST_LABEL);
      graph.setNode(String(index), { width: characters * CHARACTER_WIDTH + MARGIN, height: NODE_HEIGHT });
    }
    for (const index of shown) {
      for (const successor of nodes[index].successors)
        if (graph.hasNode(String(successor))) graph.setEdge(String(index), String(successor), {});
    }
    if (shown.length > 0) layout(graph);

    const edges = graph.edges().map((edge) =>
      svg('path', {
        class: Number(edge.w) <= Number(edge.v) ? 'edge back' : 'edge',
        d: curveThrough(graph.edge(edge).points),
      }),
    );
    const boxes = new Map(shown.map((index) => [index, this.boxOf(listing, index, graph.node(String(index)))]));
    const arrow = svg(
      'marker',
      { id: 'arrow', viewBox: '0 0 6 6', refX: 6, refY: 3, markerWidth: 5, markerHeight: 5, orient: 'auto' },
      svg('path', { d: 'M0 0L6 3L0 6z' }),
    );
    const { width = 0, height = 0 } = graph.graph();
    this.scroller.replaceChildren(
      svg('svg', { width, height, viewBox: `0 0 ${width} ${height}` }, arrow, ...edges, ...boxes.values()),
    );
    return boxes;
  }

  private boxOf(
    { nodes, marks, lines }: Listing,
    index: number,
    { x, y, width }: Point & { width: number },
  ): SVGElement {
    const { label, row, successors } = nodes[index];
    const end = nodes.at(index + 1)?.row ?? marks.length;
    const diverges = successors.length > 1 && marks[end - 1] === Mark.Divergent;
    const box = svg(
      'g',
      { class: diverges ? 'node divergent' : 'node', transform: `translate(${x} ${y})` },
      svg('title', {}, diverges ? `${label}: lanes can part here` : label),
      svg('rect', { x: -width / 2, y: -NODE_HEIGHT / 2, width, height: NODE_HEIGHT, rx: 5 }),
      svg('text', { y: -2 }, label.length > LONGEST_LABEL ? `${label.slice(0, LONGEST_LABEL - 1)}…` : label),
      svg('text', { y: 11, class: 'size' }, counted(end - row - 1, 'row')),
    );
    box.onclick = () => this.choose(this.column, row, [...lines.keys()].slice(row, end));
    return box;
  }
}
