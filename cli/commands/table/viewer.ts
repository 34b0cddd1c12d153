import type { CommandSpec } from "../../command.ts";

export const VIEWER_COMMANDS: readonly CommandSpec[] = [
  {
    name: "view",
    readsFiles: true,
    summary: "The browser viewer, served on loopback",
    usage: ["view [--port N] [FILE]"],
    description: [
      "Prints the address of a page that shows FILE: findings, counters over time, resources at any moment, and " +
      "every message. Without FILE, the page offers a sample and takes dropped files. It runs until Ctrl-C.",
      "The address holds a random key, since other users of this host can reach loopback too and a capture can hold " +
      "memory keys. From another machine, forward the port with ssh -L.",
    ],
    options: [{ name: "port", value: "N", help: "Listen on this TCP port of 127.0.0.1 (default: a free one)" }],
    examples: [
      { command: "view incident.pcapng", does: "Read a recording in the browser" },
      { command: "view --port 8791 incident.pcapng", does: "Use a port that ssh -L 8791:127.0.0.1:8791 forwards" },
    ],
    load: () => import("../view.ts"),
  },
];
