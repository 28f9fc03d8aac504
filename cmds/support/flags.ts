// Flags as LLVM's tools take them: one dash or two, `-flag=value` or `-flag value`, `-switch=false`, `-O2`.
// They are rewritten here into the one form that meow reads without guessing.
import meow from 'meow';
import { InputError } from '../../lib/stream/diagnostic.ts';
import { suggestion } from '../../lib/stream/nearest.ts';
import { flagNameOf } from '../../lib/target/options.ts';

/** Its name is its key in camel case: `printAfter` is `--print-after`. */
export interface Flag {
  readonly type: 'string' | 'boolean' | 'number';
  /** A value may follow this letter directly: `-j4`. */
  readonly shortFlag?: string;
  /** Other names, as they are typed. */
  readonly aliases?: readonly string[];
  /** Its value is the list of those given. Otherwise the last one counts. */
  readonly isMultiple?: boolean;
  readonly choices?: readonly string[];
  /** The value when there is no `=value`. Such a flag never takes the next argument. */
  readonly implied?: string;
}

export type Flags = Readonly<Record<string, Flag>>;

type ValueOf<F extends Flag> = F extends { choices: readonly (infer Choice)[] }
  ? Choice
  : { string: string; boolean: boolean; number: number }[F['type']];

export type FlagValues<Known extends Flags> = {
  readonly [Name in keyof Known]: Known[Name] extends { isMultiple: true }
    ? ValueOf<Known[Name]>[]
    : ValueOf<Known[Name]> | undefined;
};

export interface Arguments<Known extends Flags> {
  readonly flags: FlagValues<Known>;
  /** The arguments that are not flags. */
  readonly inputs: readonly string[];
}

/** The command line is at fault. */
export class UsageError extends InputError {}

export function parseArguments<Known extends Flags>(argv: readonly string[], known: Known): Arguments<Known> {
  const { settings, inputs } = splitArguments(argv, known);
  const used = Object.entries(known).filter(([key, flag]) => flag.isMultiple || settings.has(key));
  const { flags } = meow({
    importMeta: import.meta,
    // meow renames the process after the first `bin`. The title may be a path, which is no valid `name`.
    pkg: { name: 'llgcn', version: '0.0.0', bin: { [process.title]: '' } },
    // meow strips one pair of quotes from a value.
    argv: [...settings].flatMap(([key, values]) => values.map((value) => `--${flagNameOf(key)}="${value}"`)),
    flags: Object.fromEntries(used.map(([key, { type, isMultiple }]) => [key, { type, isMultiple }])),
    autoHelp: false,
    autoVersion: false,
  });
  // meow types its result by the literal flags that it is given, and ours are computed.
  return { flags: flags as FlagValues<Known>, inputs };
}

function splitArguments(argv: readonly string[], known: Flags) {
  const keys = new Map<string, string>();
  for (const [key, { shortFlag, aliases = [] }] of Object.entries(known)) {
    for (const name of [flagNameOf(key), ...aliases, ...(shortFlag ? [shortFlag] : [])]) keys.set(name, key);
  }
  const settings = new Map<string, string[]>();
  const inputs: string[] = [];
  for (let i = 0; i < argv.length; i++) {
    const argument = argv[i];
    if (argument === '--') return { settings, inputs: inputs.concat(argv.slice(i + 1)) };
    if (!/^-./s.test(argument)) {
      inputs.push(argument);
      continue;
    }
    const { key, name, given } = identify(argument, keys, known);
    const flag = known[key];
    const value = given ?? flag.implied ?? (flag.type === 'boolean' ? 'true' : argv.at(++i));
    if (value === undefined) throw new UsageError(`${name} needs a value`);
    settings.set(key, [...((flag.isMultiple && settings.get(key)) || []), checked(value, flag, name)]);
  }
  return { settings, inputs };
}

function identify(argument: string, keys: ReadonlyMap<string, string>, known: Flags) {
  const [, dashes, name, given] = /^(--?)([^=]*)(?:=(.*))?$/s.exec(argument) ?? [];
  const key = keys.get(name);
  if (key !== undefined) return { key, name: dashes + name, given: given as string | undefined };
  const short = keys.get(argument[1]);
  // `-output-file` is a misspelling, not `-o utput-file`: only a number or a definition may be joined to its letter.
  if (short !== undefined && known[short].type !== 'boolean' && /^-([a-z]\d+$|[A-Z])/.test(argument)) {
    return { key: short, name: argument.slice(0, 2), given: argument.slice(2) };
  }
  const names = [...keys.keys()].map((known) => dashes + known);
  throw new UsageError(`unknown flag '${dashes}${name}'${suggestion(dashes + name, names) || '; see --help'}`);
}

function checked(value: string, flag: Flag, name: string): string {
  if (flag.type === 'boolean') {
    if (!/^(true|false|0|1)$/i.test(value)) throw new UsageError(`${name} is true or false, not '${value}'`);
    return String(/^(true|1)$/i.test(value));
  }
  if (flag.type === 'number' && !/^-?\d+(\.\d+)?$/.test(value))
    throw new UsageError(`${name} needs a number, not '${value}'`);
  if (flag.choices && !flag.choices.includes(value)) {
    throw new UsageError(`${name} is one of ${flag.choices.join(', ')}, not '${value}'`);
  }
  return value;
}
