// The runs that fill each command's code cache, in order. `from` is a command whose output is the run's input.

const SAMPLE = 'cmds/build/warm-up.ll';
const TARGETS = [['--mcpu=tonga', '--mtriple=amdgcn--'], ['--mcpu=gfx900'], ['--mcpu=gfx1100']];
const afterParsing = TARGETS.map((args) => ({ args, from: ['ll-parse', SAMPLE] }));
const afterSelection = TARGETS.map((target) => ({ args: [], from: ['gcn-isel', SAMPLE, ...target] }));

export const WARM_UPS = {
  'll-parse': [{ args: [SAMPLE] }],
  'll-legalize': afterParsing.slice(1),
  'gcn-isel': afterParsing,
  'gcn-ra': afterSelection.slice(1),
  'gcn-emit': afterSelection,
  'gcn-llc': [...TARGETS, ['--mcpu=gfx1030', '--filetype=hsaco'], ['--mcpu=gfx900', '-j2']].map((flags) => ({
    args: [SAMPLE, '-o', '-', ...flags],
  })),
  'gcn-mc': [{ args: ['--disassemble'], from: ['gcn-llc', SAMPLE, '-o', '-', '--mcpu=gfx1100'] }],
  filecheck: [{ args: ['fixtures/saxpy.ll'], from: ['gcn-llc', 'fixtures/saxpy.ll', '-o', '-', '--mcpu=gfx900'] }],
  'gcn-print': [{ args: [SAMPLE] }],
};
