import { deviceChange, type Plan } from "../plan.ts";
import { linkRow } from "../rows/devices.ts";
import { eachPort, readLink } from "../targets.ts";
import type { Words } from "../words.ts";

function show(words: Words): Plan {
  const link = words.left ? readLink(words) : undefined;
  if (link?.port === null) throw words.error(`Every link has a port. Write it like ${link.device}/1.`);
  return {
    kind: "show",
    run: (session, print) =>
      eachPort(session, link, async (device, port) => {
        print(linkRow(device, port, (await session.source.port(device, port)).value, session.details > 0));
      }),
  };
}

function add(words: Words): Plan {
  const dev_name = words.value("a name for the new link");
  words.keyword("type");
  const link_type = words.value("a driver, such as rxe or siw").toLowerCase();
  words.keyword("netdev");
  const ndev_name = words.value("a network interface");
  return { kind: "change", run: ({ source }) => source.change("NEWLINK", { dev_name, link_type, ndev_name }) };
}

export function linkGrammar(words: Words): Plan {
  switch (words.optionalKeyword("add", "delete", "show", "list")) {
    case "add":
      return add(words);
    case "delete":
      return deviceChange(words.value("a device name"), "DELLINK");
    default:
      return show(words);
  }
}
