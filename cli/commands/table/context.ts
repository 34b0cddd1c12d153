import type { CommandSpec, OptionSpec } from "../../command.ts";
import { JSON_OUTPUT, PRETTY } from "./options.ts";

export const CONTEXT_DRIVER: OptionSpec = {
  name: "driver",
  value: "NAME",
  help: "The driver that made the contexts, hns or mlx5, where nothing else tells",
};

export const CONTEXT_CAVEAT: string = "The layouts of hns and mlx5 are known. mlx5's follow the driver's headers, " +
  "and have met no dump from a real adapter. A context that fits no layout keeps its hex, says why, and makes the " +
  "exit code 1.";

export const CONTEXT: CommandSpec = {
  name: "context",
  readsFiles: true,
  summary: "The fields of raw contexts that `rdma -r -j` printed",
  usage: ["context qp|cq|mr|srq FILE", "context qp|cq|mr|srq --diff FILE [FILE]"],
  description: [
    "Reads the JSON of rdma -r -j or the hex dump of rdmamon -r, with any prompts around it; - is standard input. " +
    "It prints what each context means, and then its fields that are not zero.",
    CONTEXT_CAVEAT,
  ],
  options: [
    JSON_OUTPUT,
    PRETTY,
    { name: "details", short: "d", help: "Also show the fields that are zero, and mlx5's segments" },
    CONTEXT_DRIVER,
    { name: "diff", help: "Show what changed between two files, or between the two dumps in one" },
  ],
  examples: [
    { command: "context qp report.txt", does: "Explain the QP contexts in a bug report" },
    { command: "context cq --driver hns -j cq.json", does: "Give every field of a renamed hns device's CQs" },
    { command: "context qp --diff before.json after.json", does: "See whether a queue moved" },
  ],
  load: () => import("../context.ts"),
};
