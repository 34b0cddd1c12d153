// `statistic qp`: sets of counters that QPs are bound to.
import { RdmamonError } from "../../../base/errors.ts";
import type { NldevAttributes } from "../../../protocol/generated/nldev.ts";
import type { Device, Source } from "../../../sources/source.ts";
import { didYouMean } from "../../../base/text/suggest.ts";
import { QP_COUNTER_FILTERS } from "../filter-specs.ts";
import { readFilters } from "../filters.ts";
import { ownersOf } from "../owners.ts";
import type { Plan } from "../plan.ts";
import { AUTO_CRITERIA, boundQps, counterModeRow, qpCountersRow } from "../rows/statistics.ts";
import { eachPort, findLink, type LinkName, readLink, readOnePort, readOptionalLink } from "../targets.ts";
import type { Words } from "../words.ts";

function show(words: Words): Plan {
  // `link` alone means every link.
  if (words.left === 1) words.accept("link");
  const { link, apply } = readFilters(words, QP_COUNTER_FILTERS);
  return {
    kind: "show",
    run: (session, print) =>
      eachPort(session, link, async (device, port) => {
        const counters = apply((await session.source.resources("qp_counters", device, { port })).value);
        const processes = await ownersOf(session.source, counters);
        for (const counter of counters) print(qpCountersRow(device, counter, processes));
      }),
  };
}

function showMode(link: LinkName | undefined): Plan {
  return {
    kind: "show",
    run: (session, print) =>
      eachPort(session, link, async (device, port) => {
        print(counterModeRow(device, port, await session.source.counterMode(device, port)));
      }),
  };
}

/** `off`, or `CRITERIA on`. */
function readAutoMask(words: Words): number {
  if (words.accept("off")) return 0;
  let mask = 0;
  for (const criterion of words.value("type, pid, type,pid or off").toLowerCase().split(",")) {
    if (!Object.hasOwn(AUTO_CRITERIA, criterion)) {
      const hint = didYouMean(criterion, [...Object.keys(AUTO_CRITERIA), "off"]);
      throw words.error(`QPs are grouped by type, pid or both, not by "${criterion}".${hint}`);
    }
    mask |= AUTO_CRITERIA[criterion as keyof typeof AUTO_CRITERIA];
  }
  words.keyword("on");
  return mask;
}

function setMode(words: Words): Plan {
  words.keyword("link");
  const link = readLink(words);
  if (link.port === null) throw words.error(`The mode belongs to a port. Write it like ${link.device}/1.`);
  if (!words.optionalKeyword("auto")) return showMode(link);
  const mode: NldevAttributes = {
    stat_res: "RES_QP",
    stat_mode: "AUTO",
    stat_auto_mode_mask: readAutoMask(words),
    stat_opcounter_enabled: words.optionalKeyword("optional-counters") && words.onOff(),
  };
  return {
    kind: "change",
    run: (session) =>
      eachPort(
        session,
        link,
        (device, port) => session.source.change("STAT_SET", { dev_index: device.index, port_index: port, ...mode }),
      ),
  };
}

function manualBinding(device: Device, port: number): NldevAttributes {
  return { stat_mode: "MANUAL", stat_res: "RES_QP", dev_index: device.index, port_index: port };
}

function bind(words: Words): Plan {
  const link = readOnePort(words);
  words.keyword("lqpn");
  const res_lqpn = words.number("the QP");
  const stat_counter_id = words.optionalKeyword("cntn") && words.number("the counter");
  return {
    kind: "change",
    async run(session) {
      const binding = manualBinding(await findLink(session, link), link.port);
      await session.source.change("STAT_SET", { ...binding, res_lqpn, stat_counter_id });
    },
  };
}

async function qpsOnCounter(source: Source, device: Device, port: number, id: number): Promise<number[]> {
  const { value: counters } = await source.resources("qp_counters", device, { port });
  const counter = counters.find(({ stat_counter_id }) => stat_counter_id === id);
  if (counter) return boundQps(counter);
  throw new RdmamonError("not_found", `${device.name}/${port} has no counter ${id}. See \`rdmamon statistic qp\`.`);
}

function unbind(words: Words): Plan {
  const link = readOnePort(words);
  words.keyword("cntn");
  const stat_counter_id = words.number("the counter");
  const qp = words.optionalKeyword("lqpn") && words.number("the QP");
  return {
    kind: "change",
    async run(session) {
      const { source } = session, device = await findLink(session, link);
      for (const res_lqpn of qp === undefined ? await qpsOnCounter(source, device, link.port, stat_counter_id) : [qp]) {
        await source.change("STAT_DEL", { ...manualBinding(device, link.port), stat_counter_id, res_lqpn });
      }
    },
  };
}

export function qpCountersGrammar(words: Words): Plan {
  switch (words.optionalKeyword("show", "list", "mode", "set", "bind", "unbind")) {
    case "mode":
      return showMode(readOptionalLink(words));
    case "set":
      return setMode(words);
    case "bind":
      return bind(words);
    case "unbind":
      return unbind(words);
    default:
      return show(words);
  }
}
