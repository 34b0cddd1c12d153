// `statistic mode`, `set` and `unset`: the counters that a driver keeps only when asked to.
import { RdmamonError } from "../../../base/errors.ts";
import type { NldevAttributes } from "../../../protocol/generated/nldev.ts";
import { didYouMean } from "../../../base/text/suggest.ts";
import type { Plan } from "../plan.ts";
import { optionalCountersRow } from "../rows/statistics.ts";
import { eachPort, findLink, readLink, readOnePort, readOptionalLink } from "../targets.ts";
import type { Words } from "../words.ts";

const isOptional = (counter: NldevAttributes): boolean => counter.stat_hwcounter_dynamic !== undefined;
const isEnabled = (counter: NldevAttributes): boolean => Boolean(counter.stat_hwcounter_dynamic);
const counterName = (counter: NldevAttributes): string => counter.stat_hwcounter_entry_name ?? "";

export function showOptionalCounters(words: Words): Plan {
  const supported = words.optionalKeyword("link", "supported") === "supported";
  const link = supported ? readOptionalLink(words) : words.left ? readLink(words) : undefined;
  const key = supported ? "supported optional-counters" : "optional-counters";
  return {
    kind: "show",
    run: (session, print) =>
      eachPort(session, link, async (device, port) => {
        const counters = (await session.source.counterStatus(device, port)).filter(supported ? isOptional : isEnabled);
        if (counters.length) print(optionalCountersRow(device, port, key, counters.map(counterName)));
      }),
  };
}

function indexOf(name: string, optional: readonly NldevAttributes[], link: string): NldevAttributes {
  const names = optional.map(counterName);
  const found = optional[names.indexOf(name)] ??
    optional.find((counter) => counterName(counter).toLowerCase() === name.toLowerCase());
  if (found) return { stat_hwcounter_index: found.stat_hwcounter_index };
  const hint = didYouMean(name, names) || (names.length ? ` It has: ${names.join(", ")}.` : " Its driver has none.");
  throw new RdmamonError("not_found", `${link} has no optional counter "${name}".${hint}`);
}

/** The kernel turns off every optional counter that the request does not list. */
function enableOnly(link: { device: string; port: number }, names: readonly string[]): Plan {
  return {
    kind: "change",
    async run(session) {
      const { source } = session, device = await findLink(session, link);
      const optional = names.length ? (await source.counterStatus(device, link.port)).filter(isOptional) : [];
      const stat_hwcounters = names.map((name) => indexOf(name, optional, `${link.device}/${link.port}`));
      await source.change("STAT_SET", { dev_index: device.index, port_index: link.port, stat_hwcounters });
    },
  };
}

export function setOptionalCounters(words: Words): Plan {
  const link = readOnePort(words);
  words.keyword("optional-counters");
  const names = words.value("counter names, separated by commas").split(",").filter(Boolean);
  if (names.length === 0) throw words.error("Name at least one counter; `statistic unset` turns them all off.");
  return enableOnly(link, names);
}

export function unsetOptionalCounters(words: Words): Plan {
  const link = readOnePort(words);
  words.keyword("optional-counters");
  return enableOnly(link, []);
}
