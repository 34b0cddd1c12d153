import type { CommandSpec } from "../../command.ts";

export const COMPLETIONS: CommandSpec = {
  name: "completions",
  summary: "Completion for bash, zsh and fish",
  usage: ["completions bash|zsh|fish"],
  description: ["Prints a script that completes commands, options, filters, and the devices and ports of this host."],
  options: [],
  examples: [
    { command: "completions bash > ~/.local/share/bash-completion/completions/rdmamon", does: "Install it for bash" },
    { command: "completions zsh > ~/.zfunc/_rdmamon", does: "Install it for zsh, with ~/.zfunc in fpath" },
    { command: "completions fish > ~/.config/fish/completions/rdmamon.fish", does: "Install it for fish" },
  ],
  load: () => import("../completions.ts"),
};

export const HELP: CommandSpec = {
  name: "help",
  abbreviates: true,
  summary: "The list of commands, or the help of one",
  usage: ["help [NAME]"],
  options: [],
  examples: [{ command: "help resource", does: "See every form and filter of a command" }],
  load: () => import("../help.ts"),
};
