// Recognises the RUN lines that need no shell: pipes of plain words, with `not`, `< file` and `2>&1`.

export interface Call {
  readonly words: string[];
  negations: number;
  input?: string;
  mergesErrors?: boolean;
}

/** Undefined for anything else. */
export function parsePipe(command: string): Call[] | undefined {
  const calls: Call[] = [{ words: [], negations: 0 }];
  const tokens = /\s*(?:(\|)|(2>&1)|(<)?\s*((?:[\w/.,:=@%+-]|'[^']*'|"[^"$`\\]*")+)(?=$|[\s|]))\s*/y;
  while (tokens.lastIndex < command.length) {
    const match = tokens.exec(command);
    if (!match) return undefined;
    const [, pipe, merge, redirect, written = ''] = match;
    const call = calls[calls.length - 1];
    const word = written.replace(/'([^']*)'|"([^"]*)"/g, '$1$2');
    if (pipe) calls.push({ words: [], negations: 0 });
    else if (merge) call.mergesErrors = true;
    else if (redirect) call.input = word;
    else if (word === 'not' && call.words.length === 0) call.negations++;
    else call.words.push(word);
  }
  return calls;
}
