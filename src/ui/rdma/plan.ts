import type { NldevAttributes, NldevCommand } from "../../protocol/generated/nldev.ts";
import type { Source } from "../../sources/source.ts";
import type { Row } from "./fields.ts";
import { findDevice } from "./targets.ts";
import { HelpWanted, Words } from "./words.ts";

/** What a command, or a batch of them, runs against. */
export interface Session {
  source: Source;
  /** How often `-d` was given. */
  details: number;
  raw: boolean;
  /** Opens a network namespace, given by name, path or pid, and keeps its descriptor open while `use` runs. */
  withNamespace(name: string, use: (descriptor: number) => Promise<unknown>): Promise<void>;
  /** The index of each device name seen so far: as in `rdma`, a batch can go on using a name that it has changed. */
  namesSeen: Map<string, number>;
}

/** A command whose words have been checked, before anything is read or changed. */
export type Plan =
  | { kind: "help" }
  | { kind: "monitor" }
  | { kind: "show"; run(session: Session, print: (row: Row) => void): Promise<void> }
  | { kind: "change"; run(session: Session): Promise<unknown> };

export type Grammar = (words: Words) => Plan;

/** Throws `invalid` for words that make no command. */
export function makePlan(command: string, grammar: Grammar, args: readonly string[]): Plan {
  const words = new Words(command, args);
  try {
    const plan = grammar(words);
    words.end();
    return plan;
  } catch (error) {
    if (error instanceof HelpWanted) return { kind: "help" };
    throw error;
  }
}

/** One request about a device, whose index goes before the other attributes. */
export function deviceChange(name: string, command: NldevCommand, attributes: NldevAttributes = {}): Plan {
  return {
    kind: "change",
    async run(session) {
      const { index } = await findDevice(session, name);
      await session.source.change(command, { dev_index: index, ...attributes });
    },
  };
}
