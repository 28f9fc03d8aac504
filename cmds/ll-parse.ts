import { main } from './support/command.ts';
import { llParse } from './support/parse.ts';

main(llParse);
