import { main } from './support/command.ts';
import { gcnLlc } from './support/llc.ts';

main(gcnLlc);
