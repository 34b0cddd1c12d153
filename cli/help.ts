import type { CommandSpec, OptionSpec } from "./command.ts";
import { BATCH, COMMAND_GROUPS, GLOBAL_OPTIONS, SUMMARY } from "./commands/table.ts";
import { JSON_OUTPUT, SOURCE_OPTIONS } from "./commands/table/options.ts";

const WIDTH = 80;

/** Breaks lines after spaces and bars. `first` begins the first line, and `later` each of the others. */
function wrap(text: string, first: string = "", later: string = first): string {
  const lines = [first];
  text.split(/(?<=[ |])/).forEach((piece, i) => {
    if (i > 0 && lines.at(-1)!.length + piece.trimEnd().length > WIDTH) lines.push(later);
    lines[lines.length - 1] += piece;
  });
  return lines.map((line) => line.trimEnd()).join("\n");
}

function definitions(rows: readonly (readonly [term: string, meaning: string])[], termWidth: number = 0): string {
  const width = Math.max(termWidth, ...rows.map(([term]) => term.length));
  return rows.map(([term, meaning]) => wrap(meaning, `  ${term.padEnd(width)}  `, " ".repeat(width + 4))).join("\n");
}

function optionList(options: readonly OptionSpec[]): string {
  return definitions(
    options.map((
      { name, short, value, help },
    ) => [`${short ? `-${short},` : "   "} --${name}${value ? ` ${value}` : ""}`, help]),
  );
}

function usage(forms: readonly string[]): string {
  return `Usage:\n${forms.map((form) => wrap(form, "  rdmamon ", " ".repeat(14))).join("\n")}`;
}

function overview(): string[] {
  const nameWidth = Math.max(...COMMAND_GROUPS.flatMap(({ commands }) => commands.map(({ name }) => name.length)));
  return [
    wrap(`${SUMMARY}.`),
    usage(["[OPTIONS] COMMAND [ARGUMENTS]", ...BATCH.usage]),
    ...COMMAND_GROUPS.map(({ title, commands }) =>
      `${title}:\n${definitions(commands.map(({ name, summary }) => [name, summary]), nameWidth)}`
    ),
    `Options of most commands:\n${optionList([JSON_OUTPUT, ...SOURCE_OPTIONS, BATCH.options[0], ...GLOBAL_OPTIONS])}`,
    "`rdmamon help COMMAND` gives the forms, options and examples of a command.",
  ];
}

function page({ summary, usage: forms, description = [], options, examples }: CommandSpec): string[] {
  return [
    wrap(`${summary}.`),
    usage(forms),
    ...description.map((paragraph) => wrap(paragraph)),
    `Options:\n${optionList([...options, ...GLOBAL_OPTIONS])}`,
    `Examples:\n${examples.map(({ command, does }) => `${wrap(does, "  # ")}\n  rdmamon ${command}`).join("\n")}`,
  ];
}

/** The help of one command, or else the list of them all. */
export function help(command: CommandSpec | undefined): string {
  return `${(command ? page(command) : overview()).join("\n\n")}\n`;
}
