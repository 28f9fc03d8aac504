import { main } from './support/command.ts';
import { llLegalize } from './support/legalize.ts';

main(llLegalize);
