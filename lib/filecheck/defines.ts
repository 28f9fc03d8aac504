// Variables given on the command line. Errors point into a listing of them, at the columns where FileCheck's do.
import { byteText, CheckError, Cursor, Document } from './document.ts';
import { evaluate, parseNumericBlock } from './numeric/expression.ts';
import { readName, type Variables } from './variables.ts';

export function defineVariables(definitions: readonly string[], variables: Variables): void {
  const malformed = definitions.find((definition) => definition.indexOf('=') < 1);
  if (malformed !== undefined) throw new CheckError(`-D${malformed} must have the form -DNAME=VALUE`);
  let listing = '';
  const ranges = definitions.map(byteText).map((definition, index) => {
    const isNumeric = definition.startsWith('#');
    listing += `Definition no. ${index + 1}: ${isNumeric ? `${definition} (stands for [[` : ''}`;
    const start = listing.length;
    listing += isNumeric ? `${definition.replace('=', ':')}]])\n` : `${definition}\n`;
    return { start, end: start + definition.length };
  });
  const document = new Document('Global defines', listing);
  for (const { start, end } of ranges) {
    const cursor = new Cursor(document, start, end);
    if (cursor.eat('#')) defineNumber(cursor, variables);
    else defineString(cursor, variables);
  }
}

function defineNumber(cursor: Cursor, variables: Variables): void {
  const { place } = cursor;
  const { defined, expression } = parseNumericBlock(cursor, variables, undefined);
  if (!defined || expression === undefined) throw new CheckError('a name and a value are expected', place);
  const errors: CheckError[] = [];
  defined.value = evaluate(expression, place, errors);
  if (errors.length > 0) throw errors[0];
}

function defineString(cursor: Cursor, variables: Variables): void {
  const start = cursor.offset;
  const name = readName(cursor);
  if (name.startsWith('@') || !cursor.eat('=')) throw cursor.error('a string variable cannot have this name', start);
  if (variables.numerics.has(name)) throw cursor.error(`${name} is already a numeric variable`, start);
  variables.stringNames.add(name);
  if (!variables.strings.has(name)) variables.strings.set(name, cursor.rest);
}
