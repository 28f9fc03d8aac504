import { main } from './support/command.ts';
import { gcnPrint } from './support/print.ts';

main(gcnPrint);
