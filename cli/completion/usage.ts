// Reads the usage forms of the command table as a graph of what can follow what.
import type { CommandSpec } from "../command.ts";

/** A place in a form. One with a `word` is passed by typing that; one without is passed freely. */
export interface Place {
  /** A keyword, or a placeholder: `@device`, `@link`, `@path` or `@any`. */
  word?: string;
  next: Place[];
}

const PLACEHOLDERS: Readonly<Record<string, string>> = {
  DEV: "@device",
  LINK: "@link",
  "DEV/PORT": "@link",
  FILE: "@path",
  DIR: "@path",
};

/** Options can stand anywhere, so they are completed apart and left out here, as is all that follows `--`. */
function tokensOf(form: string, { options }: CommandSpec): string[] {
  const takesValue = (token = ""): boolean =>
    options.some(({ name, short, value }) => value && (token === `--${name}` || token === `-${short}`));
  const tokens = form.replaceAll("[/PORT]", "/PORT").match(/[[\]()…]|[^\s[\]()…]+/g) ?? [];
  return tokens.filter((token, i) => !token.startsWith("-") && tokens[i - 1] !== "--" && !takesValue(tokens[i - 1]));
}

function addChoice(token: string, from: Place): Place {
  const end: Place = { next: [] };
  for (const choice of token.split("|")) {
    from.next.push({ word: /^[a-z]/.test(choice) ? choice : PLACEHOLDERS[choice] ?? "@any", next: [end] });
  }
  return end;
}

/** Adds the tokens up to the closing bracket, and returns where they end. */
function addGroup(tokens: string[], start: Place): Place {
  const end: Place = { next: [] };
  let here = start;
  for (let token = tokens.shift(); token && !"])".includes(token); token = tokens.shift()) {
    if (token === "|") {
      here.next.push(end);
      here = start;
    } else if (token !== "…") {
      const before: Place = { next: [] };
      here.next.push(before);
      const after = "[(".includes(token) ? addGroup(tokens, before) : addChoice(token, before);
      if (tokens[0] === "…") after.next.push(before);
      after.next.push(here = { next: [] });
      if (token === "[") before.next.push(here);
    }
  }
  here.next.push(end);
  return end;
}

/** The place before the command's name, from which all the forms lead. */
export function usageGraph(commands: readonly CommandSpec[]): Place {
  const start: Place = { next: [] };
  for (const command of commands) {
    for (const form of command.usage) addGroup(tokensOf(form, command), start);
  }
  return start;
}
