// The edges of both graphs are listed at both ends, and the wave's are the ones that the branches take.
import { Trait } from '../isa/opcode.ts';
import { OPCODES } from '../isa/opcodes.ts';
import type { MachineBlock, MachineFunction } from './function.ts';
import { blockFault } from './verify-faults.ts';

type Edges = (block: MachineBlock) => readonly MachineBlock[];

function verifyEdges(machine: MachineFunction, graph: string, incoming: Edges, outgoing: Edges): void {
  const { blocks } = machine;
  const expected = blocks.map((): number[] => []);
  for (const block of blocks) {
    for (const successor of outgoing(block)) {
      if (blocks[successor.id] !== successor) throw blockFault(machine, block, 'a successor is not in the function');
      expected[successor.id].push(block.id);
    }
  }
  for (const block of blocks) {
    const listed = incoming(block).map(({ id }) => id);
    const sources = expected[block.id];
    if (listed.length === sources.length && listed.sort((a, b) => a - b).every((id, i) => id === sources[i])) continue;
    throw blockFault(machine, block, `its predecessors in the ${graph}'s graph must be [${sources.join(', ')}]`);
  }
}

/** Before allocation each successor has its own branch, in order. */
function selectedBranchFault({ instructions, successors }: MachineBlock): string | undefined {
  const first = instructions.length - successors.length;
  if (first < 0 || successors.some(({ id }, i) => instructions[first + i].target !== id)) {
    return 'it must end with a branch to each successor, in order';
  }
  for (let i = 0; i < first; i++) if (instructions[i].target >= 0) return 'a branch stands before its end';
  return successors.length && instructions.at(-1)?.opcode !== OPCODES.s_branch
    ? 'its last branch must be s_branch'
    : undefined;
}

/** A function may run off its end where the IR has `unreachable`, and a shader does so to return. */
function allocatedBranchFault(block: MachineBlock, { blocks }: MachineFunction): string | undefined {
  const { instructions, successors, id } = block;
  const reached = new Set<number>();
  let fallsThrough = true;
  for (let i = 0; i < instructions.length; i++) {
    const { opcode, target } = instructions[i];
    if ((opcode.traits & Trait.Branch) === 0) continue;
    if (target >= 0) reached.add(target);
    fallsThrough &&= opcode !== OPCODES.s_branch && opcode !== OPCODES.s_setpc_b64 && opcode !== OPCODES.s_endpgm;
  }
  if (fallsThrough && successors.length > 0) reached.add(id + 1);
  const unlisted = [...reached].find((target) => !successors.includes(blocks[target]));
  if (unlisted !== undefined) return `it goes on to block ${unlisted}, which is not among its successors`;
  const endsEarly = instructions.some(({ opcode }) => opcode === OPCODES.s_endpgm);
  const unreached = endsEarly ? undefined : successors.find((successor) => !reached.has(successor.id));
  return unreached && `nothing goes to its successor ${unreached.id}`;
}

export function verifyGraphs(machine: MachineFunction, isAllocated: boolean): void {
  machine.blocks.forEach((block, index) => {
    if (block.id !== index) throw blockFault(machine, block, `it stands at place ${index}`);
    if (isAllocated && block.phis.length) throw blockFault(machine, block, 'a phi is left after allocation');
    const fault = isAllocated ? allocatedBranchFault(block, machine) : selectedBranchFault(block);
    if (fault) throw blockFault(machine, block, fault);
  });
  verifyEdges(
    machine,
    'wave',
    (block) => block.predecessors,
    (block) => block.successors,
  );
  verifyEdges(
    machine,
    'lane',
    (block) => block.lanePredecessors,
    (block) => block.laneSuccessors,
  );
}
