// Reads a test file's RUN, XFAIL, REQUIRES and UNSUPPORTED lines, and fills in substitutions.
import { InputError } from '../stream/diagnostic.ts';

export interface RunLine {
  readonly line: number;
  readonly command: string;
}

export interface Script {
  readonly runs: readonly RunLine[];
  readonly isSupported: boolean;
  readonly isExpectedToFail: boolean;
}

/** Features joined by `!`, `&&`, `||` and parentheses. */
function holds(condition: string, features: ReadonlySet<string>, line: number): boolean {
  const tokens: string[] = condition.match(/&&|\|\||[-+=.\w{}*]+|\S/g) ?? [];
  const malformed = (): InputError => new InputError(`'${condition.trim()}' is not a condition`, line);
  const eat = (token: string): boolean => tokens[0] === token && tokens.shift() !== undefined;
  const chain = (operator: string, operand: () => boolean): boolean[] => {
    const values = [operand()];
    while (eat(operator)) values.push(operand());
    return values;
  };
  const either = (): boolean => chain('||', () => chain('&&', atom).every(Boolean)).some(Boolean);
  const atom = (): boolean => {
    if (eat('!')) return !atom();
    if (eat('(')) {
      const value = either();
      if (!eat(')')) throw malformed();
      return value;
    }
    const name = tokens.shift() ?? '';
    if (!/^[\w*{]/.test(name)) throw malformed();
    return name === '*' || name === 'true' || features.has(name);
  };
  const value = either();
  if (tokens.length > 0) throw malformed();
  return value;
}

export function parseScript(text: string, features: ReadonlySet<string>): Script {
  const runs: RunLine[] = [];
  let isSupported = true;
  let isExpectedToFail = false;
  for (const [index, source] of text.split(/\r?\n/).entries()) {
    const [, keyword, rest] = /(RUN:|XFAIL:|REQUIRES:|UNSUPPORTED:|END\.(?=\s*$))(.*)/.exec(source) ?? [];
    if (!keyword) continue;
    if (keyword === 'END.') break;
    const line = index + 1;
    if (keyword === 'RUN:') {
      const command = rest.trim().replace(/%\(line *([+-] *\d+)?\)/g, (_, by = '0') => `${line + Number(by.replace(/ /g, ''))}`);
      const open = runs.at(-1)?.command.endsWith('\\') ? runs.pop() : undefined;
      runs.push(open ? { line: open.line, command: `${open.command.slice(0, -1)} ${command}` } : { line, command });
      continue;
    }
    const values = rest.split(',').flatMap((condition) => (condition.trim() ? [holds(condition, features, line)] : []));
    if (keyword === 'XFAIL:') isExpectedToFail ||= values.includes(true);
    else isSupported &&= !values.includes(keyword === 'UNSUPPORTED:');
  }
  const last = runs.at(-1);
  if (!last) throw new InputError('this file has no RUN line');
  if (last.command.endsWith('\\')) throw new InputError('this RUN line is continued, but none follows', last.line);
  return { runs, isSupported, isExpectedToFail };
}

/** `path` as one word of the shell, at a place that is inside `quote`. */
function quoted(path: string, quote: string): string {
  if (/^[\w/.@+-]+$/.test(path)) return path;
  return `${quote}'${path.replaceAll("'", `'\\''`)}'${quote}`;
}

/** `texts` are the user's, and go in as they are. `paths` are `%s` and its like, and stay single words. */
export function substitute(command: string, texts: readonly (readonly [string, string])[], paths: ReadonlyMap<string, string>): string {
  const expand = (part: string): string => texts.reduce((result, [name, text]) => result.split(name).join(text), part);
  let quote = '';
  return command.split('%%').map(expand).join('%%').replace(/%.|\\[^%']|['"]/g, (token) => {
    if (token === quote) quote = '';
    else if (!quote && (token === "'" || token === '"')) quote = token;
    const path = paths.get(token);
    return token === '%%' ? '%' : path === undefined ? token : quoted(path, quote);
  });
}
