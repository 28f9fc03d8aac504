// Passing over text without lexing it. The engine's regular expressions do that many times faster than a cold loop.
import { unescapeText } from '../spelling.ts';
import { type Parser, unnamedGlobal } from './parser.ts';
import { Token } from './tokens.ts';

const GROUP_LANDMARK = /[(){}]|"[^"]*"|;.*/g;

/** Passes the parenthesis or brace at the current token and all that it encloses, and gives the offset after it. */
export function skipGroup(p: Parser): number {
  if (p.token !== Token.OpenParen && p.token !== Token.OpenBrace) throw p.expected("'(' or '{'");
  const { text } = p;
  GROUP_LANDMARK.lastIndex = p.end;
  for (let depth = 1; depth > 0;) {
    const found = GROUP_LANDMARK.exec(text)?.[0];
    if (found === undefined) throw p.error(`this '${p.spelling()}' is never closed`);
    if (found === '(' || found === '{') depth++;
    else if (found === ')' || found === '}') depth--;
  }
  const end = GROUP_LANDMARK.lastIndex;
  p.skipTo(end);
  return end;
}

/** What a function's body says of other globals. */
export interface Mentions {
  /** In order of first mention; true for those that are mentioned other than to be called. */
  readonly names: Map<string, boolean>;
  callsIndirectly: boolean;
  hasInlineAsm: boolean;
  /** The offset after the closing brace. */
  end: number;
}

/** Each alternative ends in a character of its own. None starts with a blank, which would halve the search's speed. */
const BODY_LANDMARK = /[@{}";]|\/\*|call(?<=[\s=]call)(?=[\s<{[%])|asm(?<=\sasm)(?=[\s"])/g;
const GLOBAL_NAME = /(?:(\d+)|([-\w$.]+)|"([^"]*)")(\s*\()?/y;

/** Passes the body that opens at the current token. Faults in it are left for the parser to find. */
export function skimBody(p: Parser): Mentions {
  if (p.token !== Token.OpenBrace) throw p.expected("'{'");
  const { text } = p;
  const mentions: Mentions = { names: new Map(), callsIndirectly: false, hasInlineAsm: false, end: 0 };
  let unexplainedCalls = 0;
  let at = p.end;
  const after = (close: string): number => (text.indexOf(close, at) + 1 || text.length) + close.length - 1;
  for (let depth = 1; depth > 0;) {
    BODY_LANDMARK.lastIndex = at;
    if (!BODY_LANDMARK.test(text)) throw p.error("this function has no closing '}'");
    at = BODY_LANDMARK.lastIndex;
    const last = text[at - 1];
    if (last === ';') at = after('\n') - 1;
    else if (last === '@') {
      GLOBAL_NAME.lastIndex = at;
      const found = GLOBAL_NAME.exec(text);
      if (!found) continue;
      const name = found[2] ?? (found[1] ? unnamedGlobal(Number(found[1])) : unescapeText(found[3]));
      if (found[4]) unexplainedCalls--;
      if (!mentions.names.get(name)) mentions.names.set(name, !found[4]);
      at = GLOBAL_NAME.lastIndex;
    } else if (last === '}') depth--;
    else if (last === '{') depth++;
    else if (last === 'l') unexplainedCalls++;
    else if (last === 'm') {
      mentions.hasInlineAsm = true;
      unexplainedCalls--;
    } else at = after(last === '"' ? '"' : '*/');
  }
  mentions.callsIndirectly = unexplainedCalls > 0;
  mentions.end = at;
  p.skipTo(at);
  return mentions;
}
