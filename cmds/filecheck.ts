import { main } from './support/command.ts';
import { fileCheck } from './support/filecheck.ts';

main(fileCheck);
