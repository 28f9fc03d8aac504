/** The tables that both kinds of ELF file hold: strings, symbols and the metadata note. */
import { addressOf, Binding, type ObjectSymbol, type Section, SectionFlag, SectionType } from './elf-model.ts';
import { alignUp, NOTE_OWNER, NT_AMDGPU_METADATA, type RecordFormats, SHN_ABS, SHN_AMDGPU_LDS } from './elf-records.ts';

/** A section as the file has it. */
export interface OutputSection extends Omit<Section, 'relocations'> {
  /** The section that `sh_link` names. */
  link?: OutputSection;
  info?: number;
  entrySize?: number;
}

export function outputSection(
  name: string,
  type: SectionType,
  bytes: Uint8Array,
  fields: Partial<OutputSection> = {},
): OutputSection {
  return { name, type, bytes, flags: 0, alignment: 8, zeros: 0, address: 0, ...fields };
}

const encoder = new TextEncoder();

/** The names must be in the order in which their offsets are wanted. */
export function stringTable(name: string, strings: readonly string[]): { section: OutputSection; offsets: number[] } {
  const bytes = encoder.encode(`\0${strings.map((string) => `${string}\0`).join('')}`);
  let start = 0;
  const offsets = strings.map(() => (start = bytes.indexOf(0, start) + 1));
  return { section: outputSection(name, SectionType.Strtab, bytes, { alignment: 1 }), offsets };
}

export interface SymbolTable {
  readonly symbols: OutputSection;
  readonly strings: OutputSection;
  /** The empty name is the null symbol's. */
  indexOf(name: string): number;
}

const specialSectionOf = ({ absolute, ldsAlignment }: ObjectSymbol): number =>
  absolute ? SHN_ABS : ldsAlignment ? SHN_AMDGPU_LDS : 0;

/** `sections` must open the file's list of sections. The locals come first, as ELF demands. */
export function symbolTable(
  formats: RecordFormats,
  type: SectionType.Symtab | SectionType.Dynsym,
  symbols: readonly ObjectSymbol[],
  sections: readonly Section[],
): SymbolTable {
  const locals = symbols.filter((symbol) => symbol.binding === Binding.Local);
  const ordered = [...locals, ...symbols.filter((symbol) => symbol.binding !== Binding.Local)];
  const [name, stringsName] = type === SectionType.Symtab ? ['.symtab', '.strtab'] : ['.dynsym', '.dynstr'];
  const strings = stringTable(
    stringsName,
    ordered.map((symbol) => symbol.name),
  );
  const sectionIndexes = new Map(sections.map((section, index) => [section, index + 1]));
  const records = ordered.map((symbol, index) => ({
    name: strings.offsets[index],
    info: (symbol.binding << 4) | symbol.type,
    other: symbol.visibility,
    section: symbol.section ? sectionIndexes.get(symbol.section) : specialSectionOf(symbol),
    value: symbol.ldsAlignment ?? addressOf(symbol),
    size: symbol.size,
  }));
  const indexes = new Map(ordered.map((symbol, index) => [symbol.name, index + 1]));
  const fields = { link: strings.section, info: locals.length + 1, entrySize: formats.symbol.size };
  return {
    symbols: outputSection(name, type, formats.symbol.write([{}, ...records]), fields),
    strings: strings.section,
    indexOf: (name) => indexes.get(name) ?? 0,
  };
}

/** The `.note` section, or none without metadata. */
export function metadataNotes(formats: RecordFormats, metadata: Uint8Array | undefined): OutputSection[] {
  if (!metadata) return [];
  const start = formats.note.size + alignUp(NOTE_OWNER.length, 4);
  const bytes = new Uint8Array(start + alignUp(metadata.length, 4));
  bytes.set(formats.note.write([{ nameSize: NOTE_OWNER.length, size: metadata.length, type: NT_AMDGPU_METADATA }]));
  bytes.set(encoder.encode(NOTE_OWNER), formats.note.size);
  bytes.set(metadata, start);
  return [outputSection('.note', SectionType.Note, bytes, { flags: SectionFlag.Alloc, alignment: 4 })];
}

function elfHash(name: string): number {
  let hash = 0;
  for (const byte of encoder.encode(name)) {
    hash = (hash << 4) + byte;
    hash = (hash ^ ((hash & 0xf0000000) >>> 24)) & 0x0fffffff;
  }
  return hash;
}

/** The System V hash table of a dynamic symbol table that holds these names, in order, after its null symbol. */
export function hashTable(formats: RecordFormats, names: readonly string[]): Uint8Array {
  const count = names.length + 1;
  const buckets = new Array<number>(count).fill(0);
  const chains = [0];
  for (const name of names) {
    const bucket = elfHash(name) % count;
    buckets[bucket] = chains.push(buckets[bucket]) - 1;
  }
  return formats.word.write([count, count, ...buckets, ...chains].map((value) => ({ value })));
}
