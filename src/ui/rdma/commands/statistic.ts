import { MR_COUNTER_FILTERS } from "../filter-specs.ts";
import { readFilters } from "../filters.ts";
import type { Plan } from "../plan.ts";
import { mrCountersRow, portCountersRow } from "../rows/statistics.ts";
import { eachDevice, eachPort, type LinkName, readLink } from "../targets.ts";
import type { Words } from "../words.ts";
import { setOptionalCounters, showOptionalCounters, unsetOptionalCounters } from "./optional-counters.ts";
import { qpCountersGrammar } from "./qp-counters.ts";

function showPorts(link: LinkName | undefined): Plan {
  return {
    kind: "show",
    run: (session, print) =>
      eachPort(session, link, async (device, port) => {
        print(portCountersRow(device, port, (await session.source.portCounters(device, port)).value));
      }),
  };
}

function showMrs(words: Words): Plan {
  words.accept("show", "list");
  const { link, id, apply } = readFilters(words, MR_COUNTER_FILTERS);
  return {
    kind: "show",
    run: (session, print) =>
      eachDevice(session, link, async (device) => {
        const { value } = await session.source.resources("mr_counters", device, { id });
        for (const mr of apply(value)) print(mrCountersRow(device, mr));
      }),
  };
}

export function statisticGrammar(words: Words): Plan {
  switch (words.optionalKeyword("show", "list", "qp", "mr", "mode", "set", "unset")) {
    case "qp":
      return qpCountersGrammar(words);
    case "mr":
      return showMrs(words);
    case "mode":
      return showOptionalCounters(words);
    case "set":
      return setOptionalCounters(words);
    case "unset":
      return unsetOptionalCounters(words);
    default:
      if (words.optionalKeyword("link", "mr") === "mr") return showMrs(words);
      return showPorts(words.left ? readLink(words) : undefined);
  }
}
