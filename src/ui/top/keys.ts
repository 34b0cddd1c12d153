const NAMES: Readonly<Record<string, string>> = {
  "\x03": "ctrl-c",
  "\x0c": "ctrl-l",
  "\x1a": "ctrl-z",
  "\x1c": "ctrl-c",
  "\x08": "backspace",
  "\x7f": "backspace",
  "\t": "tab",
  "\r": "enter",
  "\n": "enter",
  "\x1b": "escape",
};
const SEQUENCES: Readonly<Record<string, string>> = {
  A: "up",
  B: "down",
  H: "home",
  F: "end",
  P: "f1",
  "1~": "home",
  "7~": "home",
  "4~": "end",
  "8~": "end",
  "5~": "page-up",
  "6~": "page-down",
};
// deno-lint-ignore no-control-regex
const KEY = /\x1b[[O]([\d;]*[@-~])|[^]/gu;

/** The keys in what a terminal sent: a character as itself, any other key by name. Unknown ones are dropped. */
export function parseKeys(input: string): string[] {
  return [...input.matchAll(KEY)].flatMap(([text, sequence]) =>
    (sequence ? SEQUENCES[sequence] : NAMES[text] ?? (/\p{Cc}/u.test(text) ? undefined : text)) ?? []
  );
}
