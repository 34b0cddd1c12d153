// Writes the manual page from the command table.
import type { CommandSpec, OptionSpec } from "../cli/command.ts";
import { BATCH, COMMANDS, GLOBAL_OPTIONS, SUMMARY } from "../cli/commands/table.ts";
import { VERSION } from "../cli/version.ts";
import { writeInRoot } from "./files.ts";

/** Plain text as roff, in ASCII, and safe at the start of a line. */
function roff(text: string): string {
  const unicode = (character: string): string =>
    `\\[u${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}]`;
  const marks: Record<string, string> = {
    "\\": "\\e",
    "-": "\\-",
    "'": "\\(aq",
    "`": "\\(ga",
    "~": "\\(ti",
    "…": "...",
  };
  return `\\&${text.replace(/[\\\-'`~]|[^ -~]/gu, (character) => marks[character] ?? unicode(character))}`;
}

const bold = (text: string): string => `\\fB${roff(text)}\\fR`;

function synopsis(forms: readonly string[]): string[] {
  // A long list of alternatives may break after a bar.
  return forms.flatMap((form) => [".SY rdmamon", roff(form).replaceAll("|", "|\\:")]).concat(".YS");
}

function optionList(options: readonly OptionSpec[]): string[] {
  return options.flatMap(({ name, short, value, help }) => [
    ".TP",
    `${short ? `${bold(`-${short}`)}, ` : ""}${bold(`--${name}`)}${value ? ` \\fI${roff(value)}\\fR` : ""}`,
    roff(`${help}.`),
  ]);
}

/** The options that several commands share are described once. */
const SHARED: readonly OptionSpec[] = [...new Set(COMMANDS.flatMap(({ options }) => options))]
  .filter((option) => COMMANDS.filter(({ options }) => options.includes(option)).length > 2);

function section({ name, summary, usage, description = [], options, examples }: CommandSpec): string[] {
  const shared = options.filter((option) => SHARED.includes(option)).map((option) => bold(`--${option.name}`));
  return [
    `.SS ${roff(name)}`,
    roff(`${summary}.`),
    ".PP",
    ...synopsis(usage),
    ...description.flatMap((paragraph) => [".PP", roff(paragraph)]),
    ...optionList(options.filter((option) => !SHARED.includes(option))),
    ...shared.length ? [".PP", `It takes ${shared.join(", ")}.`] : [],
    ...examples.flatMap(({ command, does }) => [".TP 4", roff(`${does}:`), bold(`rdmamon ${command}`)]),
  ];
}

export function manPage(): string {
  return [
    ".nr HY 0",
    `.TH RDMAMON 1 "" "rdmamon ${VERSION}"`,
    ".ds AD l",
    ".ad l",
    ".SH NAME",
    `rdmamon \\- ${SUMMARY}`,
    ".SH SYNOPSIS",
    ...synopsis(["[OPTIONS] COMMAND [ARGUMENTS]", ...BATCH.usage]),
    ".SH DESCRIPTION",
    roff(`These take any prefix: ${COMMANDS.filter((row) => row.abbreviates).map(({ name }) => name).join(", ")}.`),
    roff("Options may stand before or after the command. As a FILE, - is standard input or output."),
    ".SH OPTIONS",
    ...optionList([...SHARED, ...GLOBAL_OPTIONS]),
    ".SH COMMANDS",
    ...[...COMMANDS, BATCH].flatMap(section),
    ".SH EXIT STATUS",
    roff("0 on success, and 1 on failure. check gives 0 for OK, 1 for a warning, 2 for critical and 3 for unknown."),
    roff("counters and trace pass on the code of a COMMAND that they run."),
    ".SH SEE ALSO",
    ".BR rdma (8),",
    ".BR perfquery (8)",
    "",
  ].join("\n");
}

export function build(): void {
  writeInRoot("dist/rdmamon.1", manPage());
}
