import type { Plan } from "../plan.ts";
import { systemRow } from "../rows/devices.ts";
import type { Words } from "../words.ts";

function set(words: Words): Plan {
  const attributes = words.keyword("netns", "privileged-qkey") === "netns"
    ? { sys_netns_mode: Number(words.keyword("shared", "exclusive") === "shared") }
    : { sys_privileged_qkey_mode: words.onOff() };
  return { kind: "change", run: ({ source }) => source.change("SYS_SET", attributes) };
}

export function systemGrammar(words: Words): Plan {
  if (words.optionalKeyword("show", "set", "list") === "set") return set(words);
  words.optionalKeyword("netns");
  return { kind: "show", run: async ({ source }, print) => print(systemRow(await source.system())) };
}
