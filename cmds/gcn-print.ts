import { configure } from '../lib/stages/configure.ts';
import { serialize } from '../lib/stages/serialize.ts';
import { STAGES } from '../lib/stream/records.ts';
import { TEXT_FORMAT } from '../lib/stream/text.ts';
import { allocate, legalize, passNames, resolveDestination, select, simplify } from '../pipelines/stages.ts';
import { defineCommand, main, singleInput } from './support/command.ts';
import { inputName } from './support/input.ts';
import { instrumentsOf } from './support/instruments.ts';
import { openOutput } from './support/output.ts';
import { processorList } from './support/processors.ts';
import { openStageSource, recordsOf, writePieces } from './support/records.ts';
import { helpOf, STAGE_FLAGS } from './support/stage.ts';
import { targetOptionsOf } from './support/target-flags.ts';

const OPERATORS = { parsed: configure, simplified: simplify, legal: legalize, selected: select, allocated: allocate };

main(
  defineCommand({
    name: 'gcn-print',
    help: helpOf({
      name: 'gcn-print',
      summary: 'Shows any stage as text. Parsed and simplified functions are LLVM IR, without debug information.',
      options: `  --stage=STAGE           first run the stages up to this one:\n${' '.repeat(26)}${STAGES.join(', ')}`,
      examples: ['gcn-isel --mcpu=tonga kernel.ll | gcn-print', 'gcn-print --mcpu=gfx900 --stage=legal kernel.ll'],
    }),
    flags: { ...STAGE_FLAGS, stage: { type: 'string', choices: STAGES } },
    async run({ flags, inputs }, io) {
      if (flags.mcpu === 'help') return io.stdout.write(processorList());
      const path = singleInput(inputs);
      const session = instrumentsOf(flags, passNames, io);
      const output = openOutput(flags.output, io, [path]);
      const lastStage = flags.stage ?? 'allocated';
      const records = recordsOf(openStageSource(path, io), {
        ...session,
        file: inputName(path),
        lastStage,
        resolveDestination,
      });
      const stages = OPERATORS[flags.stage ?? 'parsed']({ ...session, ...targetOptionsOf(flags) });
      await writePieces(records.pipe(stages, serialize(TEXT_FORMAT)), output);
      session.report();
    },
  }),
);
