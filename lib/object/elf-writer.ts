/**
 * Writes an object as a relocatable ELF file, or as the shared object that ROCm's loader takes. That loader copies the
 * PT_LOAD segments into one block, which starts at the first one's address and ends with the last, finds symbols, notes
 * and relocations through the section headers, and takes a relocation section with no target for the dynamic one.
 */
import { HEADERS_SIZE, isLoaded, link, nextSegmentAddress, PAGE_SIZE, segmentOf } from './elf-link.ts';
import {
  Binding,
  createSymbol,
  isDefined,
  isR600Object,
  type ObjectFile,
  type ObjectRelocation,
  type Section,
  type ObjectSymbol,
} from './elf-model.ts';
import { SectionFlag, SectionType, SymbolType, Visibility } from './elf-model.ts';
import { alignUp, EM_AMDGPU, FileType, FIRST_CODE_OBJECT_VERSION, MAGIC, OS_ABI_HSA } from './elf-records.ts';
import { type RecordFormats, recordFormats } from './elf-records.ts';
import { hashTable, metadataNotes, type OutputSection, outputSection, stringTable, symbolTable } from './elf-tables.ts';

enum SegmentType {
  Load = 1,
  Dynamic = 2,
  Note = 4,
}

enum SegmentFlag {
  Execute = 1,
  Write = 2,
  Read = 4,
}

enum DynamicTag {
  Null = 0,
  Hash = 4,
  Strtab = 5,
  Symtab = 6,
  Rela = 7,
  RelaSize = 8,
  RelaEntry = 9,
  StringsSize = 10,
  SymbolEntry = 11,
}

interface Segment {
  readonly type: SegmentType;
  readonly flags: number;
  /** In the order of their addresses. The first segment also holds the headers, and may hold nothing else. */
  readonly sections: readonly OutputSection[];
}

const endOf = (section: OutputSection): number => section.address + section.bytes.length + section.zeros;
const isTemporary = ({ name, binding }: ObjectSymbol): boolean => binding === Binding.Local && name.startsWith('.L');

/** Within a loaded segment the file mirrors memory, and the two agree modulo the page size. */
function fileOffsets(sections: readonly OutputSection[], segments: readonly Segment[], start: number) {
  const offsets = new Map<OutputSection, number>();
  let end = start;
  for (const segment of segments.filter(({ type }) => type === SegmentType.Load)) {
    const address = segment === segments[0] ? end : segment.sections[0].address;
    const shift = Math.floor((address - end) / PAGE_SIZE) * PAGE_SIZE;
    for (const section of segment.sections) {
      offsets.set(section, section.address - shift);
      end = Math.max(end, section.address - shift + section.bytes.length);
    }
  }
  for (const section of sections.filter((section) => !offsets.has(section))) {
    end = alignUp(end, Math.min(section.alignment, PAGE_SIZE));
    offsets.set(section, end);
    end += section.bytes.length;
  }
  return { offsetOf: (section: OutputSection) => offsets.get(section) ?? 0, end };
}

function programHeader(
  { type, flags, sections }: Segment,
  isFirst: boolean,
  offsetOf: (section: OutputSection) => number,
) {
  const [offset, address] = isFirst ? [0, 0] : [offsetOf(sections[0]), sections[0].address];
  const sizeTo = (last: OutputSection | undefined) => (last ? endOf(last) - address : isFirst ? HEADERS_SIZE : 0);
  const fileSize = sizeTo(sections.findLast((section) => section.type !== SectionType.Nobits));
  const alignment = type === SegmentType.Load ? PAGE_SIZE : sections[0].alignment;
  return { type, flags, offset, address, physical: address, fileSize, size: sizeTo(sections.at(-1)), alignment };
}

function writeFile(
  object: ObjectFile,
  formats: RecordFormats,
  contents: OutputSection[],
  segments: Segment[],
): Uint8Array {
  const names = stringTable('.shstrtab', [...contents.map(({ name }) => name), '.shstrtab']);
  const sections = [...contents, names.section];
  const { offsetOf, end } = fileOffsets(sections, segments, object.linked ? HEADERS_SIZE : formats.header.size);
  const sectionHeaders = sections.map((section, index) => ({
    ...section,
    name: names.offsets[index],
    offset: offsetOf(section),
    size: endOf(section) - section.address,
    link: section.link && sections.indexOf(section.link) + 1,
  }));
  const isHsa = object.codeObjectVersion > 0;
  const header = {
    magic: MAGIC,
    class: formats.addressSize / 4,
    data: 1,
    identVersion: 1,
    osAbi: isHsa ? OS_ABI_HSA : 0,
    abiVersion: isHsa ? object.codeObjectVersion - FIRST_CODE_OBJECT_VERSION : 0,
    type: object.linked ? FileType.Shared : FileType.Relocatable,
    machine: EM_AMDGPU,
    version: 1,
    phoff: object.linked ? formats.header.size : 0,
    shoff: alignUp(end, formats.addressSize),
    flags: object.flags,
    ehsize: formats.header.size,
    phentsize: object.linked ? formats.segment.size : 0,
    phnum: segments.length,
    shentsize: formats.section.size,
    shnum: sections.length + 1,
    shstrndx: sections.length,
  };

  const file = new Uint8Array(header.shoff + header.shnum * header.shentsize);
  file.set(formats.header.write([header]));
  file.set(
    formats.segment.write(segments.map((segment, index) => programHeader(segment, index === 0, offsetOf))),
    header.phoff,
  );
  for (const section of sections) if (section.bytes.length > 0) file.set(section.bytes, offsetOf(section));
  file.set(formats.section.write([{}, ...sectionHeaders]), header.shoff);
  return file;
}

/** R600's relocations keep their addends in the words that they patch. */
function withAddends(section: Section, relocations: readonly ObjectRelocation[]): Section {
  const bytes = section.bytes.slice();
  for (const { offset, addend } of relocations) new DataView(bytes.buffer).setInt32(offset, addend, true);
  return { ...section, bytes };
}

export function writeRelocatable(object: ObjectFile): Uint8Array {
  const isR600 = isR600Object(object);
  const formats = recordFormats(isR600 ? 4 : 8);
  const [prefix, type, format] = isR600
    ? ['.rel', SectionType.Rel, formats.shortRelocation]
    : ['.rela', SectionType.Rela, formats.relocation];
  const byName = new Map(object.symbols.map((symbol) => [symbol.name, symbol]));
  const symbols = new Map([...byName].filter(([, symbol]) => !isTemporary(symbol)));

  // A temporary symbol is reached through its section's, and a name that nothing declares is an undefined global.
  const relocations = object.sections.map((section) =>
    section.relocations.map((relocation) => {
      const symbol = byName.get(relocation.symbol) ?? createSymbol(relocation.symbol, { binding: Binding.Global });
      const home = isTemporary(symbol) ? symbol.section : undefined;
      const base = home ? createSymbol(home.name, { section: home, type: SymbolType.Section }) : symbol;
      symbols.set(base.name, base);
      return { ...relocation, symbol: base.name, addend: relocation.addend + symbol.value - base.value };
    }),
  );

  const table = symbolTable(formats, SectionType.Symtab, [...symbols.values()], object.sections);
  const relocationSections = object.sections.flatMap(({ name }, index) => {
    const records = relocations[index].map((relocation) => ({
      ...relocation,
      symbol: table.indexOf(relocation.symbol),
    }));
    const fields = {
      flags: SectionFlag.InfoLink,
      link: table.symbols,
      info: index + 1,
      entrySize: format.size,
    };
    return records.length > 0 ? [outputSection(prefix + name, type, format.write(records), fields)] : [];
  });
  const notes = metadataNotes(formats, object.metadata);
  return writeFile(
    object,
    formats,
    [
      ...object.sections.map((section, index) => (isR600 ? withAddends(section, relocations[index]) : section)),
      ...notes,
      ...relocationSections,
      table.symbols,
      table.strings,
    ],
    [],
  );
}

const isExported = (symbol: ObjectSymbol): boolean =>
  symbol.binding !== Binding.Local &&
  (symbol.visibility === Visibility.Default || symbol.visibility === Visibility.Protected);

/** The tables that the loader reads, with addresses from `start`. The dynamic section is the last. */
function loaderTables(object: ObjectFile, formats: RecordFormats, start: number): OutputSection[] {
  const needed = new Set(object.sections.flatMap((section) => section.relocations.map(({ symbol }) => symbol)));
  // The loader refuses an object that declares a symbol which the program lacks, even if nothing uses it.
  const exported = object.symbols.filter(
    (symbol) => isExported(symbol) && (isDefined(symbol) || needed.has(symbol.name)),
  );
  const { symbols, strings, indexOf } = symbolTable(formats, SectionType.Dynsym, exported, object.sections);
  const hashes = hashTable(
    formats,
    exported.map(({ name }) => name),
  );
  const hash = outputSection('.hash', SectionType.Hash, hashes, { link: symbols, entrySize: 4 });
  const records = object.sections.flatMap(({ address, relocations }) =>
    relocations.map((relocation) => ({
      ...relocation,
      offset: address + relocation.offset,
      symbol: indexOf(relocation.symbol),
    })),
  );
  const relocationFields = { link: symbols, entrySize: formats.relocation.size };
  const rela = outputSection('.rela.dyn', SectionType.Rela, formats.relocation.write(records), relocationFields);
  const dynamicFields = { flags: SectionFlag.Write, link: strings, entrySize: formats.dynamic.size };
  const dynamic = outputSection('.dynamic', SectionType.Dynamic, new Uint8Array(0), dynamicFields);

  const tables = [
    ...metadataNotes(formats, object.metadata),
    symbols,
    hash,
    strings,
    ...(records.length > 0 ? [rela] : []),
    dynamic,
  ];
  let end = start;
  for (const table of tables) {
    table.flags |= SectionFlag.Alloc;
    table.address = alignUp(end, table.alignment);
    end = endOf(table);
  }
  // prettier-ignore
  const entries = [
    [DynamicTag.Hash,        hash.address],
    [DynamicTag.Symtab,      symbols.address],
    [DynamicTag.SymbolEntry, formats.symbol.size],
    [DynamicTag.Strtab,      strings.address],
    [DynamicTag.StringsSize, strings.bytes.length],
    ...(records.length === 0 ? [] : [
      [DynamicTag.Rela,      rela.address],
      [DynamicTag.RelaSize,  rela.bytes.length],
      [DynamicTag.RelaEntry, formats.relocation.size],
    ]),
    [DynamicTag.Null,        0],
  ];
  dynamic.bytes = formats.dynamic.write(entries.map(([tag, value]) => ({ tag, value })));
  return tables;
}

/** Links the object first, if it is not linked. */
export function writeShared(given: ObjectFile): Uint8Array {
  const object = link(given);
  const formats = recordFormats(8);
  const loaded = object.sections.filter(isLoaded);
  const tables = loaderTables(object, formats, nextSegmentAddress(Math.max(HEADERS_SIZE, ...loaded.map(endOf))));

  const { Read, Write, Execute } = SegmentFlag;
  const program = [Read, Read | Execute, Read | Write].map((flags, index) => ({
    type: SegmentType.Load,
    flags,
    sections: loaded.filter((section) => segmentOf(section) === index),
  }));
  const segments: Segment[] = [
    ...program,
    { type: SegmentType.Load, flags: Read | Write, sections: tables },
    { type: SegmentType.Dynamic, flags: Read | Write, sections: tables.slice(-1) },
    { type: SegmentType.Note, flags: Read, sections: tables.filter(({ type }) => type === SectionType.Note) },
  ].filter(({ sections }, index) => index === 0 || sections.length > 0);

  const named = object.symbols
    .filter((symbol) => isDefined(symbol) && !isTemporary(symbol) && symbol.type !== SymbolType.Section)
    .map((symbol) => (isExported(symbol) ? symbol : { ...symbol, binding: Binding.Local }));
  const table = symbolTable(formats, SectionType.Symtab, named, object.sections);
  return writeFile(object, formats, [...object.sections, ...tables, table.symbols, table.strings], segments);
}
