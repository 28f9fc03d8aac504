/** What the graph analyses need of a block, in IR or machine IR. Ids are dense, and block 0 is the entry. */
export interface FlowNode<Node> {
  readonly id: number;
  readonly predecessors: readonly Node[];
  readonly successors: readonly Node[];
}

/** The reachable blocks, each before its successors except along back edges. First successors come first. */
export function reversePostorder<Node extends FlowNode<Node>>(blocks: readonly Node[]): Node[] {
  const order: Node[] = [];
  const unvisitedEdges = new Int32Array(blocks.length).fill(-1);
  const stack = [blocks[0]];
  unvisitedEdges[0] = blocks[0].successors.length;
  while (stack.length) {
    const block = stack[stack.length - 1];
    if (unvisitedEdges[block.id] === 0) {
      order.push(block);
      stack.pop();
      continue;
    }
    const next = block.successors[--unvisitedEdges[block.id]];
    if (unvisitedEdges[next.id] >= 0) continue;
    unvisitedEdges[next.id] = next.successors.length;
    stack.push(next);
  }
  return order.reverse();
}

/** Cooper, Harvey and Kennedy's iteration. Unreachable blocks are left out of the tree. */
export class Dominators<Node extends FlowNode<Node>> {
  readonly reversePostorder: readonly Node[];
  /** The tree in preorder, with children in reverse postorder. For a reducible graph this is a topological order. */
  readonly preorder: readonly Node[];
  /** By block id: the immediate dominator's id; -1 for the entry and for unreachable blocks. */
  readonly parent: Int32Array;
  private readonly entered: Int32Array;
  private readonly subtreeSize: Int32Array;

  constructor(blocks: readonly Node[]) {
    const order = (this.reversePostorder = reversePostorder(blocks));
    const parent = (this.parent = immediateDominators(order, blocks.length));
    const size = (this.subtreeSize = new Int32Array(blocks.length));
    for (let i = order.length - 1; i >= 0; i--) {
      const { id } = order[i];
      size[id]++;
      if (i > 0) size[parent[id]] += size[id];
    }
    const entered = (this.entered = new Int32Array(blocks.length).fill(-1));
    const nextChild = new Int32Array(blocks.length);
    const preorder = order.slice();
    for (let i = 0; i < order.length; i++) {
      const { id } = order[i];
      entered[id] = i === 0 ? 0 : nextChild[parent[id]];
      if (i > 0) nextChild[parent[id]] += size[id];
      nextChild[id] = entered[id] + 1;
      preorder[entered[id]] = order[i];
    }
    this.preorder = preorder;
  }

  isReachable(block: Node): boolean {
    return this.entered[block.id] >= 0;
  }

  /** A reachable block dominates itself. */
  dominates(a: Node, b: Node): boolean {
    const distance = this.entered[b.id] - this.entered[a.id];
    return distance >= 0 && distance < this.subtreeSize[a.id];
  }
}

function immediateDominators<Node extends FlowNode<Node>>(order: readonly Node[], count: number): Int32Array {
  const rank = new Int32Array(count);
  for (let i = 0; i < order.length; i++) rank[order[i].id] = i;
  const parent = new Int32Array(count).fill(-1);
  // Marks blocks already known to lie under the running answer, so that a wide join walks each block once.
  const walked = new Int32Array(count);
  let walk = 0;
  parent[0] = 0;
  for (let changed = true; changed;) {
    changed = false;
    for (let i = 1; i < order.length; i++) {
      const { id, predecessors } = order[i];
      let common = -1;
      walk++;
      for (let k = 0; k < predecessors.length; k++) {
        let other = predecessors[k].id;
        if (parent[other] < 0) continue;
        if (common < 0) common = other;
        while (other !== common && walked[other] !== walk) {
          if (rank[other] > rank[common]) {
            walked[other] = walk;
            other = parent[other];
          } else {
            walked[common] = walk;
            common = parent[common];
          }
        }
      }
      changed ||= parent[id] !== common;
      parent[id] = common;
    }
  }
  parent[0] = -1;
  return parent;
}
