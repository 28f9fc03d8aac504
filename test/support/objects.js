// What two objects must agree on to be the same program, whichever tool wrote them.
import { Binding, SectionFlag, SymbolType } from '../../lib/object/elf-model.ts';

/** Writers may name a local target by its own symbol or by its section's, so it is given as a place. */
function describeRelocation({ offset, type, symbol: name, addend }, symbols) {
  const symbol = symbols.get(name);
  const isLocal = symbol?.section && symbol.binding === Binding.Local;
  return `${offset}: ${type} ${isLocal ? `${symbol.section.name}+${symbol.value + addend}` : `${name}+${addend}`}`;
}

/** A flat record, with a key for each section's bytes and relocations, and for each symbol. */
export function contentsOf(object) {
  const symbols = new Map(object.symbols.map((symbol) => [symbol.name, symbol]));
  const contents = {
    header: [object.flags, object.codeObjectVersion],
    metadata: object.metadata && [...object.metadata],
  };
  for (const { name, flags, bytes, zeros, relocations } of object.sections) {
    if (!(flags & SectionFlag.Alloc || name === '.AMDGPU.config') || bytes.length + zeros === 0) continue;
    contents[name] = [Buffer.from(bytes).toString('hex'), zeros];
    contents[`.rela${name}`] = relocations.map((relocation) => describeRelocation(relocation, symbols)).sort();
  }
  for (const { name, type, binding, visibility, section, value, size, ldsAlignment } of object.symbols) {
    // LLVM leaves out a variable in LDS that nothing refers to.
    if (type === SymbolType.Section || name.startsWith('.L') || ldsAlignment) continue;
    contents[`symbol ${name}`] = [type, binding, visibility, section?.name, value, size];
  }
  return contents;
}
