import { main } from './support/command.ts';
import { gcnIsel } from './support/isel.ts';

main(gcnIsel);
