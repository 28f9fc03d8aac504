/** A punctuation token is its character's code. */
export enum Token {
  End,
  /** In `word`, with its `keyword`. */
  Word,
  /** `name:`. This and the next two have a `number`, or else -1 and a name in `word`. */
  Label,
  Local,
  Global,
  /** Of at most 9 digits, in `number`. */
  Integer,
  /** The next three are read from the text. This one also has its low 32 bits in `number`. */
  LongInteger,
  Float,
  String,
  /** `!name`, in `word`. */
  MetadataName,
  /** `!7` and `#7`, in `number`. */
  MetadataNumber,
  AttributeGroup,
  /** `#dbg_value`. */
  DebugRecord,
  Ellipsis,

  Bang = 33,
  OpenParen = 40,
  CloseParen = 41,
  Star = 42,
  Comma = 44,
  Less = 60,
  Equals = 61,
  Greater = 62,
  OpenBracket = 91,
  CloseBracket = 93,
  Caret = 94,
  OpenBrace = 123,
  CloseBrace = 125,
}

export enum Char {
  Tab = 9,
  Newline = 10,
  Return = 13,
  Space = 32,
  Bang = 33,
  Quote = 34,
  Hash = 35,
  Percent = 37,
  Plus = 43,
  Minus = 45,
  Slash = 47,
  Zero = 48,
  Nine = 57,
  Colon = 58,
  Semicolon = 59,
  At = 64,
  Delete = 127,
}

export enum CharKind {
  Other,
  Punctuation,
  Digit,
  /** Also `-`, `$`, `.` and `_`. Names are made of these and digits. */
  Letter,
}

export const CHAR_KINDS = new Uint8Array(128);
for (const mark of '()*,<=>[]^{}') CHAR_KINDS[mark.charCodeAt(0)] = CharKind.Punctuation;
for (const [first, last] of ['az', 'AZ', '-.', '$$', '__']) {
  CHAR_KINDS.fill(CharKind.Letter, first.charCodeAt(0), last.charCodeAt(0) + 1);
}
CHAR_KINDS.fill(CharKind.Digit, Char.Zero, Char.Nine + 1);
