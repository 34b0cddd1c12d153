import type { Grammar } from "../plan.ts";
import { devGrammar } from "./dev.ts";
import { linkGrammar } from "./link.ts";
import { monitorGrammar } from "./monitor.ts";
import { resourceGrammar } from "./resource.ts";
import { statisticGrammar } from "./statistic.ts";
import { systemGrammar } from "./system.ts";

export const GRAMMARS: Readonly<Record<string, Grammar>> = {
  dev: devGrammar,
  link: linkGrammar,
  resource: resourceGrammar,
  system: systemGrammar,
  statistic: statisticGrammar,
  monitor: monitorGrammar,
};
