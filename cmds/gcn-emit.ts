import { main } from './support/command.ts';
import { gcnEmit } from './support/emit.ts';

main(gcnEmit);
