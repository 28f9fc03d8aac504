import { main } from './support/command.ts';
import { gcnRun } from './support/run.ts';

main(gcnRun);
