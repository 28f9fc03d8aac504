import { main } from './support/command.ts';
import { gcnRa } from './support/ra.ts';

main(gcnRa);
