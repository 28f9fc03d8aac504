import { main } from './support/command.ts';
import { gcnMc } from './support/mc.ts';

main(gcnMc);
